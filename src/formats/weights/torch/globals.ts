/** Each dtype as torch names it, its storage class if it has one, its name in safetensors, and its bytes. */
const DTYPES: readonly (readonly [torch: string, storage: string, dtype: string, width: number])[] = [
  ['float64', 'Double', 'F64', 8],
  ['float32', 'Float', 'F32', 4],
  ['float16', 'Half', 'F16', 2],
  ['bfloat16', 'BFloat16', 'BF16', 2],
  ['int64', 'Long', 'I64', 8],
  ['int32', 'Int', 'I32', 4],
  ['int16', 'Short', 'I16', 2],
  ['int8', 'Char', 'I8', 1],
  ['uint8', 'Byte', 'U8', 1],
  ['bool', 'Bool', 'BOOL', 1],
  ['complex64', 'ComplexFloat', 'C64', 8],
  ['complex128', 'ComplexDouble', 'C128', 16],
  ['qint8', 'QInt8', 'I8', 1],
  ['quint8', 'QUInt8', 'U8', 1],
  ['qint32', 'QInt32', 'I32', 4],
  ['quint4x2', 'QUInt4x2', 'U8', 1],
  ['quint2x4', 'QUInt2x4', 'U8', 1],
  ['uint16', '', 'U16', 2],
  ['uint32', '', 'U32', 4],
  ['uint64', '', 'U64', 8],
  ['float8_e4m3fn', '', 'F8_E4M3', 1],
  ['float8_e5m2', '', 'F8_E5M2', 1],
  ['float8_e4m3fnuz', '', 'F8_E4M3FNUZ', 1],
  ['float8_e5m2fnuz', '', 'F8_E5M2FNUZ', 1],
  ['float8_e8m0fnu', '', 'F8_E8M0', 1],
];

/** Holds the dtypes that have no storage class, and is counted in bytes. */
export const UNTYPED_STORAGE = 'torch.storage.UntypedStorage';

export interface ElementType {
  readonly dtype: string;
  readonly width: number;
}

/** By the name of a dtype or of a storage class. */
export const ELEMENT_TYPES: ReadonlyMap<string, ElementType> = new Map([
  [UNTYPED_STORAGE, { dtype: 'U8', width: 1 }],
  ...DTYPES.flatMap(([torch, storage, dtype, width]) =>
    [torch, ...(storage ? [`${storage}Storage`, `cuda.${storage}Storage`] : [])].map(
      (name) => [`torch.${name}`, { dtype, width }] as const,
    ),
  ),
]);

/** With the element types, what `weights_only` loading allows in torch 2.16 once transformers is imported. */
const ALLOWED = [
  /^(collections\.(OrderedDict|Counter)|builtins\.(set|bytearray|complex)|_codecs\.encode)$/,
  /^torch\.(Size|Tensor|device|nn\.parameter\.Parameter|serialization\._get_layout|storage\.TypedStorage)$/,
  /^torch\.(u?int[1-7]|bits(8|16|1x8|2x4|4x2)|b?complex32|float4_e2m1fn_x2|float8_e5m3fnu|per_(tensor|channel)_\w+)$/,
  /^torch\.(cuda\.)?(sparse\.)?(BFloat16|Bool|Byte|Char|Double|Float|Half|Int|Long|Short)Tensor$/,
  /^torch\._utils\._rebuild_(tensor(_v[23])?|parameter(_with_state)?|qtensor|(sparse|nested)_tensor|wrapper_subclass)$/,
  /^torch\._utils\._rebuild_(meta_tensor_no_storage|device_tensor_from_(cpu_tensor|numpy))$/,
  /^torch\.(_tensor\._rebuild_from_type_v2|_dynamo\.decorators\._DimRange|nested\._internal\.nested_tensor\.\w+)$/,
  /^torch\.distributed\.(tensor|device_mesh|_mesh_layout)\./,
];

export function refusedGlobals(globals: ReadonlySet<string>): string[] {
  const names = [...globals];
  // Importing torchao allows its own classes and whatever they need, which changes with its version.
  if (names.some((name) => name.startsWith('torchao.'))) return [];
  return names.filter((name) => !ELEMENT_TYPES.has(name) && !ALLOWED.some((pattern) => pattern.test(name)));
}
