"""Learns one class: see `ConverterClass` in src/data/converter.ts."""

import re
import sys
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from data.convert import source, vocabularies
from data.convert.models import MTP_FIELDS, Config, distance, text_of, tiny_config
from data.convert.settings import changed, changes_of
from data.convert.subject import TOLERANCE, Result, Subject
from data.probes.common import compact


def routes_of(subject: Subject) -> dict[str, str]:
    """Also gives the subject a tokenizer that its class takes."""
    with subject.keeping_keys():
        routes = compact(
            {kind: vocabularies.route_of(kind, subject.folder, subject.tokens) for kind in vocabularies.KINDS}
        )
    suited = (kind for kind, route in routes.items() if route != "fails" and (kind, route) != ("pieces", "hash"))
    subject.kind = next(suited, "bytes")
    if routes.get(subject.kind) == "unpadded":
        subject.tokens += [f"<unused{i}>" for i in range(64)]
    return routes


def settle(subject: Subject) -> Result:
    """Looks for the settings with which the GGUF gives transformers' logits, which are not always the defaults."""
    first = subject.attempt({})
    if first.refusal and "Can not map" in first.refusal:
        subject.is_fused = True
        if not (fused := subject.attempt({})).refusal:
            return fused
        subject.is_fused = False
    if first.matches:
        return first
    text = text_of(subject.config)
    flipped: Config = {"norm_topk_prob": not text["norm_topk_prob"]} if "norm_topk_prob" in text else {}
    scored: Config = {"scoring_func": "sigmoid"} if any("e_score_correction" in name for name in first.names) else {}
    for fields in (flipped, scored):
        if fields and (result := subject.attempt(fields)).matches:
            subject.config = changed(subject.config, fields)
            return result
    return first


def breaks_of(subject: Subject, base: Result) -> dict[str, Any]:
    """A setting is ignored where only one of the two programs answers otherwise for it."""
    found: dict[str, Any] = {}
    for change in changes_of(text_of(subject.config)):
        if change.unless in found:
            continue
        try:
            expected = subject.save(change.fields)
        except Exception:
            continue
        is_same = distance(expected, base.expected) < TOLERANCE
        if is_same and None not in change.fields.values():
            continue
        result = subject.run(expected)
        is_ignored = is_same or distance(result.logits, base.logits) < distance(result.logits, expected) / 4
        if result.refusal or (base.matches and not result.matches and is_ignored):
            usual = {} if change.usual is None else {"usual": change.usual}
            found[change.name] = {"effect": "fails" if result.refusal else "loads-wrong", **usual}
    return found


def refused_form(subject: Subject, base: Result) -> list[str]:
    """The names of the other form in which transformers saves the model, if the converter cannot map those."""
    subject.is_fused = not subject.is_fused
    subject.save({})
    subject.is_fused = not subject.is_fused
    others = subject.names() - base.names
    if others and subject.run(None).refusal:
        return sorted(others)
    base.names |= others
    return []


def refuses_stray(subject: Subject, name: str) -> bool:
    subject.save({})
    path = subject.folder / "model.safetensors"
    save_file(load_file(path) | {name: torch.ones(4, 4)}, subject.folder / "model-stray.safetensors")
    path.unlink()
    (subject.folder / "model-stray.safetensors").rename(path)
    return "Can not map" in str(subject.run(None).refusal)


def refuses_later_layer(subject: Subject, base: Result) -> bool:
    """Some classes take such a layer for multi-token prediction, and leave it out."""
    norms = (name for name in sorted(base.names) if re.search(r"\b(layers|h|blocks)\.\*\.\w*(norm|ln)", name))
    name = next((name for name in norms if not source.is_dropped(name)), None)
    return name is not None and refuses_stray(subject, name.replace("*", "99"))


def mtp_field(subject: Subject) -> str | None:
    """The count of multi-token-prediction layers, if the GGUF then needs them. transformers saves none."""
    for field in MTP_FIELDS:
        if source.mentions(subject.name, field):
            subject.save({})
            subject.edit({field: 1})
            if subject.run(None).refusal:
                return field
    return None


def names_of(subject: Subject, base: Result) -> dict[str, Any]:
    refused = refused_form(subject, base)
    spelt = {name for names in source.spellings(subject.name).values() for name in names}
    others = {name for name in base.names if name.removesuffix(".weight").removesuffix(".bias") not in spelt}
    seen = " ".join([*base.names, *refused, *text_of(subject.config), ".weight .bias model.language_model."])
    return {
        "takes": sorted(name for name in others if not source.is_dropped(name)),
        "refuses": refused,
        "handles": sorted(part for part in source.name_parts(subject.name) if part not in seen),
    }


def prepared(name: str, folder: Path) -> tuple[Subject, dict[str, str]]:
    """With the keys and a tokenizer that its class needs."""
    subject = Subject(name, tiny_config(name), folder)
    subject.save({})
    subject.find_keys()
    return subject, routes_of(subject)


def learn(name: str, folder: Path) -> dict[str, Any]:
    """What was found before a step failed still holds."""
    facts: dict[str, Any] = {}
    try:
        subject, routes = prepared(name, folder)
        looked_up = [token for token in subject.tokens if not token.startswith("<unused")]
        facts |= {"type": subject.config["model_type"], "keys": subject.keys, "lostKeys": list(subject.lost)}
        facts |= {"routes": routes, "tokens": looked_up}
        base = settle(subject)
        print(name, base.refusal or f"{distance(base.logits, base.expected):.4f}", file=sys.stderr)
        if not base.refusal:
            facts |= {"isStrict": refuses_stray(subject, "stray.weight"), **names_of(subject, base)}
            facts["refusesLaterLayers"] = refuses_later_layer(subject, base)
            facts |= {"mtp": mtp_field(subject), "breaks": base.expected and breaks_of(subject, base)}
            facts["tried"] = "matches" if base.matches else "differs" if base.expected else "loads"
    except Exception as error:
        print(name, f"was not learnt in full: {error!r:.200}", file=sys.stderr)
    return compact(facts)
