"""A local embedding model for the benchmarks, with a cache of its vectors."""

import hashlib
import json
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

import apsw
import numpy as np

ONNX_FILE = Path("onnx") / "model.onnx"
ONNX_TOKENS, ONNX_BATCH = 256, 16

type Encoder = Callable[[list[str]], np.ndarray]


class Embeddings:
    """The model is loaded only for texts that the cache lacks.

    A folder with onnx/model.onnx and tokenizer.json needs onnxruntime and tokenizers<1. Any other
    folder or name goes to sentence-transformers.
    """

    def __init__(self, model: str, cache: Path) -> None:
        self.name = model
        cache.mkdir(parents=True, exist_ok=True)
        self._db = apsw.Connection(
            str(cache / f"{hashlib.sha256(model.encode()).hexdigest()[:12]}.db")
        )
        self._db.set_busy_timeout(60_000)
        self._db.execute("CREATE TABLE IF NOT EXISTS vector (text PRIMARY KEY, floats)")

    @cached_property
    def _encode(self) -> Encoder:
        if (Path(self.name) / ONNX_FILE).exists():
            return _onnx_encoder(Path(self.name))
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(self.name).encode

    def __call__(self, texts: Iterable[str]) -> np.ndarray:
        texts = list(texts)
        query = "SELECT text, floats FROM vector WHERE text IN (SELECT value FROM json_each(?))"
        found = dict(self._db.execute(query, [json.dumps(texts)]))
        if missing := sorted(set(texts) - found.keys(), key=len):
            vectors = self._encode(missing).astype("f4")
            new = {text: vector.tobytes() for text, vector in zip(missing, vectors, strict=True)}
            with self._db:
                self._db.executemany("REPLACE INTO vector VALUES (?, ?)", new.items())
            found |= new
        return np.array([np.frombuffer(found[text], "f4") for text in texts])


def _onnx_encoder(folder: Path) -> Encoder:
    """With mean pooling, as the MiniLM models use."""
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(ONNX_TOKENS)
    tokenizer.enable_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(folder / ONNX_FILE), options)

    def pooled(texts: list[str]) -> np.ndarray:
        encoded = tokenizer.encode_batch(texts)
        ids = np.array([one.ids for one in encoded])
        mask = np.array([one.attention_mask for one in encoded])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        states = session.run(None, inputs)[0]
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdims=True)

    return lambda texts: np.concatenate(
        [pooled(texts[at : at + ONNX_BATCH]) for at in range(0, len(texts), ONNX_BATCH)]
    )
