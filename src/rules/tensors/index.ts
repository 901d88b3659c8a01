import { bareBackbone } from './bare-backbone.js';
import { declaredTowers } from './declared-towers.js';
import { emptyTensors } from './empty-tensors.js';
import { innerModel } from './inner-model.js';
import { layerCounts } from './layer-counts.js';
import { layerKeys } from './layer-keys.js';
import { missingParts } from './missing-parts.js';
import { mtpLayers } from './mtp-layers.js';
import { otherArchitecture } from './other-architecture.js';
import { shapes } from './shapes.js';
import { tiedEmbeddings } from './tied-embeddings.js';
import { unexpectedKeys } from './unexpected-keys.js';
import { usualParts } from './usual-parts.js';
import { wrappedClassName } from './wrapped-class.js';
import { wrapperNames } from './wrapper-names.js';
import { wrongPrefix } from './wrong-prefix.js';

export const checks = [
  wrapperNames,
  wrappedClassName,
  wrongPrefix,
  innerModel,
  otherArchitecture,
  bareBackbone,
  layerCounts,
  layerKeys,
  missingParts,
  tiedEmbeddings,
  usualParts,
  declaredTowers,
  mtpLayers,
  shapes,
  emptyTensors,
  unexpectedKeys,
];
