import { describe, expect, test } from '@jest/globals';
import { buildTensors } from '../../src/facts/tensors.js';
import { declaredByMarker, declaredInConfig, declaredInSidecar } from '../../src/tensors/quant/declaration.js';
import { SCHEMES } from '../../src/tensors/quant/schemes.js';
import { judged, LAYOUTS, modelIn, VIEWS, verdictsOn } from '../support/quantized.js';

const INCOMPLETE = 'error incomplete-quant-group';
const layouts = Object.entries(LAYOUTS);
const membersIn = ({ pack, stacked }) => Object.keys((pack ?? stacked)(64, 64));

function schemeIds({ config, files = {}, tensors }) {
  const [[name, value] = []] = Object.entries(files);
  const declared =
    (config && declaredInConfig({ path: 'config.json', value: config })) ??
    (name && (name.startsWith('hf_') ? declaredInSidecar({ name, json: { value } }) : declaredByMarker(name, name)));
  const { series } = buildTensors([{ name: 'shard', listed: Object.keys(tensors) }], declared);
  return [...new Set(series.flatMap(({ forms }) => forms.map(([{ scheme }]) => scheme.id)))];
}

async function inEachView(model) {
  const found = {};
  for (const view of Object.keys(VIEWS)) found[view] = (await verdictsOn(model, view)).join();
  return found;
}

test.each(SCHEMES)('$id has a layout, with every member that it requires', ({ id, required }) => {
  const members = layouts.filter(([, layout]) => layout.id === id).flatMap(([, layout]) => membersIn(layout));
  expect(members.map((member) => member.replace(/^\./, ''))).toEqual(expect.arrayContaining(required.flat()));
});

test.each(layouts)('%s is recognised, and sound in every view', async (_, layout) => {
  const model = modelIn(layout);
  expect(schemeIds(model)).toEqual([layout.id]);
  // By its names, AWQ Marlin is AWQ that lost its zero points.
  const guessed = layout.id === 'awq-marlin' ? 'warning incomplete-quant-group' : '';
  expect(Object.values(await inEachView(model))).toEqual(['', '', guessed, guessed]);
});

/** Each member of each scheme, in the first layout that has it. */
const drops = [
  ...new Map(
    layouts.toReversed().flatMap(([name, layout]) =>
      membersIn(layout).map((member) => {
        const need = layout.spare?.includes(member) ? 'spare' : layout.open?.includes(member) ? 'open' : 'needed';
        return [`${layout.id} ${member} ${need}`, { name, layout, member, need }];
      }),
    ),
  ).values(),
];

function dropped({ layout, member }, layer = '') {
  const model = modelIn(layout);
  const suffix = `${layer ? 'down' : ''}_proj${layout.pack ? '.' : ''}${member}`;
  const gone = Object.keys(model.tensors).filter((name) => name.includes(layer) && name.endsWith(suffix));
  for (const name of gone) delete model.tensors[name];
  return { model, gone };
}

// Without its config, these are ordinary names, and a loss among them is a loss like any other.
const isGeneric = ({ layout, member }) =>
  ['marlin', 'fbgemm-fused', 'mlx-float'].includes(layout.id) ||
  (layout.id === 'fp8' && member === 'scale') ||
  (layout.id === 'ct-8bit' && /^(input_zero_point|output_scale)$/.test(member));

describe.each(drops.filter(({ need }) => need !== 'spare'))('$name without "$member"', (drop) => {
  const { layout, member, need } = drop;
  const isDeclared = Boolean(layout.config ?? layout.files);
  const rest = membersIn(layout).filter((other) => other !== member);
  const looksPlain = ['weight', ''].includes(rest.join());

  test('in one module is one finding, which names the tensor', async () => {
    const { model, gone } = dropped(drop, 'layers.2.');
    // MLX goes by the tensors, so behind pointers the module may be a float one.
    const severity = layout.id === 'mlx-float' && looksPlain ? 'warning' : 'error';
    for (const view of Object.keys(VIEWS)) {
      const { findings } = await judged(model, view);
      if (VIEWS[view].bare && isGeneric(drop)) expect(findings).toMatchObject([{ rule: 'inconsistent-layers' }]);
      else if (VIEWS[view].bare && layout.id === 'awq-marlin') expect(findings[0].severity).toBe('error');
      else {
        const expected = { rule: 'incomplete-quant-group', severity: view === 'pointers' ? severity : 'error' };
        expect(findings).toMatchObject([expected]);
        // Where a member has several spellings and the config is absent, any of them may be named.
        if (!VIEWS[view].bare) expect(findings[0].tensors).toEqual(gone);
      }
    }
  });

  if (!isDeclared) return;
  // The rest is another scheme that the same declaration allows.
  const isUndecidable = need === 'open' || (layout.id === 'ascend-dynamic' && member === 'weight_offset');

  test(`in every module is ${isUndecidable ? 'sound' : 'one finding'}`, async () => {
    const { model } = dropped(drop);
    const overPlain = `${layout.id === 'mlx-float' ? 'warning' : 'error'} quant-config-mismatch`;
    const isStacked = layout.id === 'fp8-fused';
    // SINQ's "meta" alone is too common a word to show that anything is packed.
    const isTraceless = rest.join() === 'meta';
    expect(await verdictsOn(model)).toEqual(isUndecidable ? [] : [isTraceless ? overPlain : INCOMPLETE]);
    expect(await verdictsOn(model, 'pointers')).toEqual(
      isUndecidable ? [] : [isTraceless || (looksPlain && !isStacked) ? overPlain : INCOMPLETE],
    );
  });
});

test.each(drops.filter(({ need }) => need === 'spare'))('$name is sound without $member', async (drop) => {
  expect(await verdictsOn(dropped(drop, 'layers.2.').model)).toEqual([]);
  expect(await verdictsOn(dropped(drop).model, 'pointers')).toEqual([]);
});

test.each([
  ['bitsandbytes nf4', 'weight.absmax', INCOMPLETE],
  ['bitsandbytes double-quantized', 'weight.nested_absmax', INCOMPLETE],
  ['bitsandbytes int8', 'SCB', INCOMPLETE],
  ['AWQ gemm', 'scales', INCOMPLETE],
  ['AWQ gemm', 'qzeros', 'warning incomplete-quant-group'],
  ['GPTQ with desc_act', 'qzeros', INCOMPLETE],
  ['GPTQ with desc_act', 'g_idx', ''],
  ['compressed-tensors W4A16', 'weight_scale', INCOMPLETE],
  ['compressed-tensors W4A16', 'weight_shape', ''],
  ['FP8 in blocks', 'weight', 'warning incomplete-quant-group'],
  ['FP8 in blocks', 'weight_scale_inv', ''],
  ['MLX affine', 'scales', INCOMPLETE],
  ['gpt-oss MXFP4', '_scales', 'warning incomplete-quant-group'],
  ['MindSpore static', 'quant_op.input_zp', INCOMPLETE],
])('with no config, %s without %s in any module gives "%s"', async (name, member, verdict) => {
  const { model } = dropped({ layout: LAYOUTS[name], member });
  for (const view of ['headers, no config', 'index alone'])
    expect((await verdictsOn(model, view)).join()).toBe(verdict);
});
