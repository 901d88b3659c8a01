import { describe, expect, test } from '@jest/globals';
import { factsIn } from '../../scripts/data/merge.js';
import { share, unshare } from '../../scripts/data/sharing.js';
import { probedReleases, supports } from '../../src/data/releases.js';
import { readData } from '../../src/data/store.js';
import { vllmClass } from '../../src/data/vllm.js';

const RELEASES = probedReleases('vllm');
const table = unshare(readData('tables/vllm/classes.json'), readData('tables/vllm/shared.json'));
const names = Object.keys(table);

test('a long value is stored once, wherever it recurs', () => {
  const long = ['a name that is long enough to be worth sharing, twice'];
  const rows = { A: { x: long, y: [1] }, B: { x: [long, null], y: [1] } };
  const stored = share(rows);
  expect(Object.values(stored.shared)).toEqual([long]);
  expect(stored.rows.B.y).toEqual([1]);
  expect(unshare(stored.rows, stored.shared)).toEqual(rows);
});

describe.each(RELEASES)('vLLM %s', (release) => {
  test('is read as it was written', () => {
    const written = factsIn(table, RELEASES, release);
    for (const name of names) expect(vllmClass(name, release) ?? {}).toEqual(written[name]);
  });

  test('has the most served families learnt', () => {
    const families = ['Llama', 'Qwen2', 'Qwen3', 'Qwen3Moe', 'Gemma3', 'Mistral', 'DeepseekV3', 'GptOss', 'Phi3'];
    const wanted = [...families.map((family) => `${family}ForCausalLM`), 'BertModel'];
    expect(wanted.filter((name) => !vllmClass(name, release)?.learnt)).toEqual([]);
    expect(names.filter((name) => vllmClass(name, release)?.learnt).length).toBeGreaterThanOrEqual(160);
  });

  test('calls no class unservable that it has, or that it loaded', () => {
    const isServed = (name: string) =>
      vllmClass(name, release)?.learnt || supports('vllm', `architecture/${name}`, release);
    expect(names.filter((name) => isServed(name) && supports('vllm', `unservable/${name}`, release))).toEqual([]);
    expect(supports('vllm', 'unservable/T5ForConditionalGeneration', release)).toBe(true);
  });
});

test('the experiments found what 0.33 refuses, needs and does not follow', () => {
  expect(vllmClass('MixtralForCausalLM', '0.33')?.refuses).toContain('model.layers.*.mlp');
  expect(vllmClass('DeepseekV3ForCausalLM', '0.33')?.needs).toEqual({ topk_method: 'noaux_tc' });
  expect(vllmClass('Qwen2ForCausalLM', '0.33')?.fixed?.head_dim).toEqual([['other', 'fails']]);
  expect(vllmClass('Qwen3Model', '0.33')?.forgives).toContain('bias');
});

test.each(['constructor', '__proto__', '#', ''])('knows no class named "%s"', (name) => {
  expect(vllmClass(name, '0.33')).toBeUndefined();
});
