import subprocess
import sys

from minirag_core.models.suite import Models
from minirag_core.settings import Settings


def test_no_model_is_opened_until_one_is_chosen():
    assert Models(Settings(), None).chat("query") is None
    assert Models(Settings(llm_binding="ollama"), None).chat("extract") is None


def test_opening_a_model_loads_nothing():
    program = """
import sys
from minirag_core.models.suite import Models
from minirag_core.settings import Settings
Models(Settings(llm_model="owner/repository/absent.gguf"), None).close()
assert not {"llama_cpp", "huggingface_hub", "keyring"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_what_the_window_needs_at_start_up_is_light():
    program = """
import sys
import minirag_core.query_param
assert "pydantic" not in sys.modules
import minirag_core.models.catalogue, minirag_core.models.keys, minirag_core.models.servers
assert not {"numpy", "httpx", "keyring"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
