import { LIMITS } from '../../limits.js';
import { type Cursor, Shortfall } from '../cursor.js';
import { Refusal } from '../damage.js';

/** What a pickle asks for, as inert records. Nothing that it names is imported or called. */
export type Pickled = null | boolean | number | string | readonly Pickled[] | Built;

export interface Built {
  /** `module.name` for a global or a call of one; else `dict`, `list`, `set` or `storage`. */
  readonly name: string;
  /** Of a call, or the fields of a storage. A global that is only named has none. */
  readonly args?: readonly Pickled[];
  /** What was put into it: for a dictionary, keys and values by turns. */
  readonly items: Pickled[];
}

export interface Pickle {
  readonly value: Pickled;
  readonly globals: ReadonlySet<string>;
  readonly storages: readonly Built[];
}

export const isTuple = (value?: Pickled): value is readonly Pickled[] => Array.isArray(value);

export const asBuilt = (value?: Pickled): Built | undefined =>
  value && typeof value === 'object' && !isTuple(value) ? value : undefined;

const STOP = 0x2e;

class Machine {
  readonly globals = new Set<string>();
  readonly storages: Built[] = [];
  readonly memo = new Map<number, Pickled>();
  private readonly stack: Pickled[] = [];
  private readonly marks: number[] = [];

  constructor(readonly cursor: Cursor) {}

  fail(): never {
    throw new Refusal({ code: 'bad-pickle', offset: this.cursor.at - 1 });
  }

  push(value: Pickled): void {
    this.stack.push(value);
  }

  take(count: number): Pickled[] {
    const start = this.stack.length - count;
    return start < (this.marks.at(-1) ?? 0) ? this.fail() : this.stack.splice(start);
  }

  top(): Pickled {
    return this.stack.length > (this.marks.at(-1) ?? 0) ? (this.stack.at(-1) as Pickled) : this.fail();
  }

  mark(): void {
    this.marks.push(this.stack.length);
  }

  takeMarked(): Pickled[] {
    return this.stack.splice(this.marks.pop() ?? this.fail());
  }

  fill(items: readonly Pickled[], width: 1 | 2): void {
    const target = asBuilt(this.top());
    if (!target || items.length % width) this.fail();
    for (const item of items) target.items.push(item);
  }

  recall(key: number): void {
    const value = this.memo.get(key);
    this.push(value === undefined ? this.fail() : value);
  }

  line(): string {
    const { bytes, at } = this.cursor;
    const end = bytes.indexOf('\n', at);
    if ((end < 0 ? bytes.length : end) - at > LIMITS.nameLength) this.fail();
    if (end < 0) throw new Shortfall(bytes.length + 1);
    return this.cursor.text(end + 1 - at).slice(0, -1);
  }

  global(): void {
    // Protocol 2 spells this module as Python 2 did.
    const name = `${this.line().replace(/^__builtin__$/, 'builtins')}.${this.line()}`;
    this.globals.add(name);
    this.push({ name, items: [] });
  }

  call(): void {
    const [callee, args] = this.take(2);
    this.push({ name: asBuilt(callee)?.name ?? this.fail(), args: isTuple(args) ? args : this.fail(), items: [] });
  }

  storage(): void {
    const [args] = this.take(1);
    const storage = { name: 'storage', args: isTuple(args) ? args : this.fail(), items: [] };
    this.storages.push(storage);
    this.push(storage);
  }

  long(): void {
    const { cursor } = this;
    const digits = cursor.bytes.subarray(cursor.skip(cursor.uint(1)), cursor.at);
    const top = digits.length - 1;
    this.push(digits.reduceRight((sum, digit, i) => sum * 256 + (i === top && digit > 127 ? digit - 256 : digit), 0));
  }
}

/** The opcodes that torch's `weights_only` loader takes, and no others. */
const OPCODES: Readonly<Record<number, (machine: Machine, cursor: Cursor) => unknown>> = {
  128: (_, cursor) => cursor.skip(1), // PROTO
  40: (machine) => machine.mark(),
  78: (machine) => machine.push(null),
  136: (machine) => machine.push(true),
  137: (machine) => machine.push(false),
  75: (machine, cursor) => machine.push(cursor.uint(1)),
  77: (machine, cursor) => machine.push(cursor.uint(2)),
  74: (machine, cursor) => machine.push(cursor.uint(4) | 0),
  138: (machine) => machine.long(),
  71: (machine, cursor) => machine.push(cursor.bytes.readDoubleBE(cursor.skip(8))),
  88: (machine, cursor) => machine.push(cursor.text(cursor.uint(4))),
  85: (machine, cursor) => machine.push(cursor.text(cursor.uint(1))),
  125: (machine) => machine.push({ name: 'dict', items: [] }),
  93: (machine) => machine.push({ name: 'list', items: [] }),
  143: (machine) => machine.push({ name: 'set', items: [] }),
  41: (machine) => machine.push([]),
  133: (machine) => machine.push(machine.take(1)),
  134: (machine) => machine.push(machine.take(2)),
  135: (machine) => machine.push(machine.take(3)),
  116: (machine) => machine.push(machine.takeMarked()),
  97: (machine) => machine.fill(machine.take(1), 1), // APPEND
  101: (machine) => machine.fill(machine.takeMarked(), 1), // APPENDS
  115: (machine) => machine.fill(machine.take(2), 2), // SETITEM
  117: (machine) => machine.fill(machine.takeMarked(), 2), // SETITEMS
  113: (machine, cursor) => machine.memo.set(cursor.uint(1), machine.top()),
  114: (machine, cursor) => machine.memo.set(cursor.uint(4), machine.top()),
  104: (machine, cursor) => machine.recall(cursor.uint(1)),
  106: (machine, cursor) => machine.recall(cursor.uint(4)),
  99: (machine) => machine.global(),
  82: (machine) => machine.call(), // REDUCE
  129: (machine) => machine.call(), // NEWOBJ
  98: (machine) => machine.take(1), // BUILD: an object's attributes say nothing of the weights
  81: (machine) => machine.storage(), // BINPERSID
};

/** The other opcodes of protocols 0 to 5, as `byte:name`. */
const REFUSED =
  '30:POP 31:POP_MARK 32:DUP 42:BINBYTES 43:SHORT_BINBYTES 46:FLOAT 49:INT 4c:LONG 50:PERSID 53:STRING 54:BINSTRING 56:UNICODE 64:DICT 67:GET 69:INST 6c:LIST 6f:OBJ 70:PUT 82:EXT1 83:EXT2 84:EXT4 8b:LONG4 8c:SHORT_BINUNICODE 8d:BINUNICODE8 8e:BINBYTES8 90:ADDITEMS 91:FROZENSET 92:NEWOBJ_EX 93:STACK_GLOBAL 94:MEMOIZE 95:FRAME 96:BYTEARRAY8 97:NEXT_BUFFER 98:READONLY_BUFFER';

/** Runs one pickle from the cursor to its STOP. */
export function readPickle(cursor: Cursor): Pickle {
  const machine: Machine = new Machine(cursor);
  for (let steps = 0; steps < LIMITS.pickleSteps; steps++) {
    const byte = cursor.uint(1);
    if (byte === STOP) return { value: machine.top(), globals: machine.globals, storages: machine.storages };
    const run = OPCODES[byte];
    if (!run) {
      const opcode = new RegExp(`\\b${byte.toString(16)}:(\\w+)`).exec(REFUSED)?.[1] ?? machine.fail();
      throw new Refusal({ code: 'refused-opcode', opcode });
    }
    run(machine, cursor);
  }
  throw new Refusal({ code: 'too-many', things: 'pickle opcodes', limit: LIMITS.pickleSteps });
}
