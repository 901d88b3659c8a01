"""Mishandles checkpoints of Trainer and accelerate, and resumes from each. usage: resuming_cases FOLDER SEED"""

import contextlib
import json
import os
import random
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import accelerate
import torch
import transformers

from accuracy.tools import tiny

Slip = Callable[[Path], object]
TRAINER_FILES = ["optimizer.pt", "scheduler.pt", "rng_state.pth", "training_args.bin", "trainer_state.json"]
ACCELERATE_FILES = ["optimizer.bin", "scheduler.bin", "random_states_0.pkl"]


def trainer(output: Path, **options: Any) -> Any:
    data = [{"input_ids": ids, "labels": ids} for ids in torch.arange(3, 67).view(8, 8)]
    # The loss falls, so the first checkpoint stays the best.
    best = {"eval_strategy": "steps", "eval_steps": 1, "load_best_model_at_end": True, "greater_is_better": True}
    arguments = transformers.TrainingArguments(str(output), **tiny.SHORT_RUN | best | options)
    model = transformers.AutoModelForCausalLM.from_pretrained("tiny/llama")
    return transformers.Trainer(model, arguments, train_dataset=data, eval_dataset=data[:2])


def resume_trainer(run: Path) -> object:
    resumed = trainer(Path("resumed"), max_steps=3, save_steps=9)
    resumed.train(resume_from_checkpoint=str(run / "checkpoint-2"))
    steps = {int(state["step"]) for state in resumed.optimizer.state.values()}
    return steps, resumed.state.best_model_checkpoint is not None


def prepared() -> tuple[Any, Any, Any]:
    accelerator = accelerate.Accelerator(cpu=True)
    model = torch.nn.Linear(8, 8)
    optimizer = torch.optim.AdamW(model.parameters())
    return accelerator, *accelerator.prepare(model, optimizer, torch.optim.lr_scheduler.StepLR(optimizer, 1))[:2]


def save_accelerate(run: Path) -> None:
    accelerator, model, optimizer = prepared()
    accelerator.backward(model(torch.ones(8)).sum())
    optimizer.step()
    accelerator.save_state(str(run / "checkpoint-2"))


def resume_accelerate(run: Path) -> object:
    accelerator, _, optimizer = prepared()
    accelerator.load_state(str(run / "checkpoint-2"))
    return {int(state["step"]) for state in optimizer.state.values()}, torch.rand(1).item()


def slips(names: list[str], draw: random.Random) -> Iterator[tuple[str, Slip]]:
    def of_file(name: str) -> Iterator[tuple[str, Slip]]:
        yield f"{name} removed", lambda folder: (folder / name).unlink()
        yield f"{name} emptied", lambda folder: os.truncate(folder / name, 0)
        yield f"{name} cut", lambda at: os.truncate(at / name, draw.randrange(1, (at / name).stat().st_size - 30))

    yield "as saved", lambda _: None
    for name in names:
        yield from of_file(name)


def outcome(resume: Callable[[Path], object], run: Path) -> object:
    try:
        return resume(run)
    except Exception as error:
        return repr(error)[:200]


def cases(draw: random.Random) -> Iterator[dict[str, Any]]:
    tiny.save("llama")
    run = Path("run").resolve()
    no_best: tuple[str, Slip] = ("the best checkpoint removed", lambda at: shutil.rmtree(at.parent / "checkpoint-1"))
    writers: list[tuple[str, Slip, Slip, list[tuple[str, Slip]]]] = [
        ("Trainer", lambda at: trainer(at).train(), resume_trainer, [*slips(TRAINER_FILES, draw), no_best]),
        ("accelerate", save_accelerate, resume_accelerate, list(slips(ACCELERATE_FILES, draw))),
    ]
    for writer, save, resume, changes in writers:
        save(run)
        sound = resume(run)
        whole = run.rename(f"whole-{writer}")
        for number, (note, slip) in enumerate(changes):
            shutil.copytree(whole, run)
            slip(run / "checkpoint-2")
            got = outcome(resume, run)
            folder = run.rename(f"{writer}-{number}").name
            yield {"folder": folder, "note": f"{writer}, {note}", "refusal": None if got == sound else str(got)}


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    with contextlib.redirect_stdout(sys.stderr):
        found = list(cases(random.Random(sys.argv[2])))
    for case in found:
        print(json.dumps(case))
