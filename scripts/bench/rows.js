// A row is: case, measured, target, whether it is met.

export const digits = (number) => Math.round(number).toLocaleString('en-US');
export const sizeOf = (model) => `${digits(Object.keys(model.tensors).length)} tensors`;
export const ms = (time) => `${digits(time)} ms`;
export const mb = (bytes) => `${digits(bytes / 1e6)} MB`;
export const ratio = (a, b, unit, most) => [
  `${unit(a)} / ${unit(b)} = ${(a / b).toFixed(2)}×`,
  most ? `${most.toFixed(1)}×` : 'No target',
  !most || a / b <= most,
];
export const under = (value, unit, most) => [unit(value), unit(most), value <= most];
