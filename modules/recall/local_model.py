"""An embedding model in a folder, run by sentence-transformers if the user has installed that."""

import asyncio
import threading
from pathlib import Path
from typing import Any

from ..core.models.gateway import ModelError


class LocalModel:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._folder = ""
        self._model: Any = None

    async def embed(self, folder: str, texts: list[str], seconds: float) -> list[list[float]]:
        """Loading goes on past the deadline, so a later call finds the model ready."""
        try:
            async with asyncio.timeout(seconds):
                return await asyncio.to_thread(self._encode, folder, texts)
        except TimeoutError:
            raise ModelError(f"the model in {folder} took more than {seconds:g} s") from None
        except ModuleNotFoundError as error:
            raise ModelError(f"a local model needs sentence-transformers: {error}") from error
        except Exception as error:  # torch and its kin each have their own kinds
            raise ModelError(f"the model in {folder} failed: {error}") from error

    def _encode(self, folder: str, texts: list[str]) -> list[list[float]]:
        with self._lock:
            if folder != self._folder:
                # Anything but a folder would be taken for a name to download.
                if not (path := Path(folder).expanduser()).is_dir():
                    raise FileNotFoundError("there is no such folder")
                from sentence_transformers import SentenceTransformer

                self._model = SentenceTransformer(str(path), local_files_only=True)
                self._folder = folder
            vectors: list[list[float]] = self._model.encode(texts, show_progress_bar=False).tolist()
            return vectors
