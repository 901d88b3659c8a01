import type { Rule } from '../../engine/check.js';

export const vanishedTensors: Rule = {
  id: 'vanished-tensors',
  severity: 'warning',
  needs: ['base', 'config', 'tensors'],
  stage: 'history',
  about: 'missing',
  docs: {
    summary: 'A family of tensors is gone since the base, though the config still declares the same parts.',
    why: 'Converters drop what they do not build, such as a vision tower or draft layers, and copy the config unchanged.',
    reports: ['Names that the base has in some layer, or outside the layers, and that no layer has now. '],
    allows: [
      'A changed prefix; resharded, quantized, fused and split tensors.',
      'A removal that a change to the config may reflect.',
      'Buffers that old versions saved, and copies of tied weights.',
    ],
  },
};
