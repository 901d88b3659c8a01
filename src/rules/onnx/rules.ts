import type { Rule } from '../../engine/check.js';

export const invalidOnnx: Rule = {
  id: 'invalid-onnx',
  severity: 'error',
  docs: {
    summary: 'ONNX Runtime refuses a graph, or cannot find the weights that it keeps in other files.',
    why: 'A large graph holds only the name of its data file and a place in it. A copy, a rename or an upload that takes one file without the other goes unnoticed until a session starts.',
    reports: [
      'A `.onnx` file that is empty, cut short, damaged, of another format, or over the 2 GiB of a protocol buffer.',
      'External data that is absent, renamed, empty or too short, also for constants and inside `If` and `Loop`.',
      'A location that is absolute, leaves the folder or has a backslash. Such a path is never opened.',
      'An offset or a length that is no number, or a length that the shape of the tensor does not give.',
      'Under `--require weights`: a pointer in the place of the graph or of its data.',
    ],
    allows: [
      'A data file of any name, in a subfolder, shared by graphs, or longer than its tensors need.',
      'Anything about an initializer that no node uses, since ONNX Runtime drops it unread.',
      'Absent data under `--require index`.',
    ],
  },
};
