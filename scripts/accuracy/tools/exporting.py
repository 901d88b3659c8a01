"""optimum's exports to ONNX."""

import os

import transformers
from optimum.exporters.onnx import main_export
from optimum.onnxruntime import AutoQuantizationConfig, ORTQuantizer

from accuracy.tools import tiny


def optimum_encoder(folder: str) -> None:
    main_export(tiny.save("bert", "bert", transformers.AutoModel), folder, task="feature-extraction")


def optimum_quantized(folder: str) -> None:
    ORTQuantizer.from_pretrained("optimum-encoder").quantize(AutoQuantizationConfig.avx2(is_static=False), folder)


def optimum_external_data(folder: str) -> None:
    os.environ["FORCE_ONNX_EXTERNAL_DATA"] = "1"
    main_export(tiny.save("llama"), folder, task="text-generation-with-past")


if __name__ == "__main__":
    tiny.run(optimum_encoder, optimum_quantized, optimum_external_data)
