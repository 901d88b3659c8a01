"""GPTQModel."""

import os
from unittest.mock import patch

from gptqmodel import GPTQModel, QuantizeConfig

from accuracy.tools import tiny


def gptqmodel_4_bits(folder: str) -> None:
    model = GPTQModel.load(tiny.save("llama"), QuantizeConfig(bits=4, group_size=32, device="cpu"))
    model.quantize(tiny.TEXTS)
    model.save(folder)


if __name__ == "__main__":
    # Its faster packer takes minutes to compile.
    os.environ["GPTQMODEL_DISABLE_PACK_EXT"] = "1"
    # It sizes its threads by the cores, and refuses to start with fewer than three.
    with patch("os.cpu_count", return_value=4):
        tiny.run(gptqmodel_4_bits)
