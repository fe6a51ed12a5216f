"""all-MiniLM-L6-v2, run by ONNX Runtime, with its vectors kept in DuckDB."""

import functools
import hashlib
import json
import logging
import shutil
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from felix.domain.errors import FelixError
from felix.home.paths import Home

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
MOST_TOKENS = 256
INSERT = """INSERT INTO vectors
    SELECT unnest(from_json(?, '[{"key": "TEXT", "vector": "FLOAT[]"}]'), max_depth := 2)"""


def model_directory(home: Home) -> Path:
    return home.data / "models" / "all-MiniLM-L6-v2"


def download(home: Home) -> None:
    """It appears whole, or not at all."""
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    home.file("models").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.file("models")) as scratch:
        (ready := Path(scratch, "ready")).mkdir()
        try:
            for name in FILES:
                fetched = hf_hub_download(REPOSITORY, name, revision=REVISION, cache_dir=scratch, token=False)
                shutil.copyfile(fetched, ready / Path(name).name)
        except Exception as error:  # The hub's client raises its HTTP library's errors too.
            raise FelixError(
                f"The embedding model could not be fetched from Hugging Face ({type(error).__name__})."
            ) from error
        ready.replace(model_directory(home))


class Embedder:
    def __init__(self, directory: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json")).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena, options.log_severity_level = 1, False, 3
        self._model = onnxruntime.InferenceSession(directory / Path(FILES[0]).name, options)
        self._store = directory / "vectors.duckdb"
        self._known: dict[str, Vector] = {}
        self._one_at_a_time = threading.Lock()

    def similarities(self, texts: Sequence[str], query: str) -> list[float]:
        import numpy as np

        found: list[float] = (np.stack(self.vectors(texts)) @ self._embed(query)).tolist()
        return found

    def vectors(self, texts: Sequence[str]) -> list[Vector]:
        """The file is a cache, so a run goes on without it if it is locked or its disk is full."""
        import duckdb
        import numpy as np

        keys = [hashlib.sha256(text.encode(errors="replace")).hexdigest() for text in texts]
        with self._one_at_a_time:
            if not self._known.keys() >= set(keys):
                with suppress(duckdb.Error), duckdb.connect(self._store, read_only=True) as store:
                    stored = store.execute("SELECT key, vector FROM vectors").fetchnumpy()
                    self._known |= dict(zip(stored["key"], stored["vector"], strict=True))
            if new := {
                key: self._embed(text)
                for key, text in zip(keys, texts, strict=True)
                if key not in self._known
            }:
                self._known |= new
                with suppress(duckdb.Error), duckdb.connect(self._store) as store:
                    store.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT, vector FLOAT[384])")
                    rows = json.dumps([{"key": key, "vector": each.tolist()} for key, each in new.items()])
                    store.execute(
                        INSERT,
                        [rows],
                    )
            return [np.asarray(self._known[key]) for key in keys]

    def _embed(self, text: str) -> Vector:
        """One at a time: a quantised model's answer would depend on the rest of its batch."""
        import numpy as np

        encoded = self._tokenizer.encode(text[: 10 * MOST_TOKENS].encode(errors="replace").decode())
        ids = np.array([encoded.ids[: min(sum(encoded.attention_mask), MOST_TOKENS)]], dtype=np.int64)
        tokens = self._model.run(
            None,
            {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)},
        )[0]
        mean: Vector = tokens[0].mean(axis=0)
        return (mean / np.linalg.norm(mean)).astype(np.float32)


@functools.cache
def load(directory: Path) -> Embedder:
    try:
        return Embedder(directory)
    except Exception as error:  # Neither library has a common base for its errors.
        raise FelixError(
            f"The embedding model in {directory} cannot be loaded. Delete that directory, and run "
            "`felix skills index`."
        ) from error
