"""GPTQModel."""

from gptqmodel import GPTQModel, QuantizeConfig

from accuracy.tools import tiny


def gptqmodel_4_bits(folder: str) -> None:
    model = GPTQModel.load(tiny.save("llama"), QuantizeConfig(bits=4, group_size=32, device="cpu"))
    model.quantize(tiny.TEXTS)
    model.save(folder)


if __name__ == "__main__":
    tiny.run(gptqmodel_4_bits)
