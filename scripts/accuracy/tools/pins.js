// The tools that write models, each with the packages that it needs beyond the base environment.
const DATASETS = [
  'datasets==5.2.0',
  'dill==0.4.1',
  'multiprocess==0.70.19',
  'pandas==3.1.2',
  'pyarrow==27.0.0',
  'python-dateutil==4.0.0',
  'tzdata==2026.6',
  'xxhash==4.1.0',
];

export const ONNX = ['onnx==1.24.0', 'onnxruntime==1.32.0', 'flatbuffers==26.12.11', 'ml-dtypes==0.7.0'];

/** By the name of a module in this folder. Tools that agree on their packages share one, since a start is slow. */
export const WRITERS = {
  training: [
    'peft',
    'sentence-transformers',
    'trl==1.21.0',
    'mergekit==0.1.5',
    'accelerate==1.16.0',
    'immutables==0.21',
    ...DATASETS,
  ],
  compressing: [
    'transformers@5.21',
    'llmcompressor==0.15.0',
    'compressed-tensors==0.20.1',
    'accelerate==1.16.0',
    'auto-round==0.16.1',
    'py-cpuinfo==9.0.0',
    ...DATASETS,
  ],
  gptq: [
    'transformers',
    'gptqmodel==7.7.0',
    'accelerate==1.16.0',
    'defuser==0.0.28',
    'device-smi==0.5.7',
    'logbar==0.4.15',
    'ninja==1.13.2',
    'pypcre==0.6.4',
    'tokenicer==0.0.14',
    'torchao==0.18.0',
    ...DATASETS,
  ],
  exporting: ['transformers@4.57', 'optimum==2.1.0', 'optimum-onnx==0.1.0', ...ONNX],
};
