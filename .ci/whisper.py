"""Write openai/whisper-tiny in whisper.cpp's format, for tests against a real speech server.

Usage: whisper.py FILE
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

MODEL = "openai/whisper-tiny"
MAGIC = 0x67676D6C
SHAPE = (
    "vocab_size",
    "max_source_positions",
    "d_model",
    "encoder_attention_heads",
    "encoder_layers",
    "max_target_positions",
    "d_model",
    "decoder_attention_heads",
    "decoder_layers",
    "num_mel_bins",
)
# The parts of a tensor's name in Transformers and in whisper.cpp. They are replaced in this order.
NAMES = {
    "model.": "",
    "layers": "blocks",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "final_layer_norm": "mlp_ln",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
}


def fetch(name: str) -> Any:
    return json.loads(Path(hf_hub_download(MODEL, name)).read_bytes())


def integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def vocabulary() -> Iterator[bytes]:
    """Write each token's bytes. In vocab.json, a character from U+0100 up is an invisible byte."""
    visible = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    invisible = sorted(set(range(0x100)) - set(visible))
    byte_of = dict(enumerate(invisible, 0x100))
    ids = fetch("vocab.json")
    yield integers(len(ids))
    for token in sorted(ids, key=ids.get):
        yield integers(len(token)) + token.translate(byte_of).encode("latin-1")


def tensor(name: str, weights: NDArray[Any]) -> bytes:
    for theirs, ours in NAMES.items():
        name = name.replace(theirs, ours)
    is_half = weights.ndim > 1 and "positional" not in name
    if ".conv" in name and name.endswith(".bias"):
        weights = weights.reshape(-1, 1)
    header = integers(weights.ndim, len(name), is_half, *reversed(weights.shape))
    return header + name.encode() + weights.astype("<f2" if is_half else "<f4").tobytes()


def parts() -> Iterator[bytes]:
    config = fetch("config.json")
    yield integers(MAGIC, *(config[key] for key in SHAPE), 1)
    filters = np.array(fetch("preprocessor_config.json")["mel_filters"], "<f4")
    yield integers(*filters.shape) + filters.tobytes()
    yield from vocabulary()
    for name, weights in load_file(hf_hub_download(MODEL, "model.safetensors")).items():
        yield tensor(name, weights)


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(b"".join(parts()))
