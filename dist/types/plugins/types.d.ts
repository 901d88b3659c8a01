import type { Location, RulePage, Severity } from '../engine/report.js';
import type { Checkpoint, Document, Facts, SomeFacts } from '../facts/checkpoint.js';
import type { Edit } from './tester/cases.js';
/** One cause, however many tensors it touches. */
export interface Problem {
    /** What is wrong, and what that does to loading. */
    readonly message: string;
    /** How to fix it. */
    readonly help: string;
    /** Tells this problem from the rule's others across runs. Default: the message. */
    readonly subject?: string;
    /** Where it differs from the rule's. */
    readonly severity?: Severity;
    /**
     * `{ tensor }`, `{ shard }`, or `{ file, key: ['a', 'b'] }` for a key of the index, the config or a file in `reads`.
     * `file` starts at the model's folder, or is a `path` from the facts. Default: the first of `tensors`, or else the
     * checkpoint itself.
     */
    readonly at?: Location;
    /** What `ignore` entries match. */
    readonly tensors?: readonly string[];
    /**
     * What `shard-lint fix --plugin` does about it, with `edit.set`, `unset`, `rename`, and `write` of a text. `unsafe`:
     * it chooses among several answers.
     */
    readonly fix?: {
        readonly title: string;
        readonly safety: 'safe' | 'unsafe';
        readonly edits: readonly Edit[];
    };
}
/** Part of a check could not be made: says what, and how to enable it. */
export interface Skip {
    readonly skipped: string;
}
export type Outcome = Problem | Skip;
export interface Rule<Needs extends keyof Facts = keyof Facts> extends RulePage {
    /** Without one of these the rule is skipped. Other facts are passed where they are known. */
    readonly needs: readonly Needs[];
    /**
     * Small files in or under the folder, which `check` gets as `documents`: a map from the name to its `path`, its
     * `state` (such as `file` or `absent`), its `text` and, for a `.json` name, `json.value`.
     */
    readonly reads?: readonly string[];
    /**
     * Default: every checkpoint but GGUF models, folders without weights, and the LoRAs and diffusion models in one
     * file, which have `standalone` set. `isMain` holds for one checkpoint in each folder.
     */
    readonly appliesTo?: (checkpoint: Checkpoint) => boolean;
    /** Synchronous, and without I/O. */
    check(facts: Pick<Facts, Needs> & SomeFacts & {
        readonly documents?: ReadonlyMap<string, Document>;
    }): Iterable<Outcome>;
}
/** Infers the facts that `check` gets from `needs`. */
export declare const defineRule: <const Needs extends keyof Facts = never>(rule: Rule<Needs>) => Rule<Needs>;
