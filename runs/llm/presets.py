"""What is known about common servers, to fill in the form for a new connection."""

from dataclasses import dataclass

from runs.llm.models import Connection


@dataclass(frozen=True)
class Preset:
    title: str
    address: str = ""
    key_variable: str = ""
    concurrency: int = 8
    kind: str = Connection.Kind.COMPATIBLE


PRESETS = {
    "compatible": Preset("Any OpenAI-compatible server"),
    "openai": Preset(
        "OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY", kind=Connection.Kind.OPENAI
    ),
    "azure": Preset("Azure OpenAI", "", "AZURE_OPENAI_API_KEY", kind=Connection.Kind.AZURE),
    "anthropic": Preset("Anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "gemini": Preset(
        "Google Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"
    ),
    "mistral": Preset("Mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    "deepseek": Preset("DeepSeek", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    "groq": Preset("Groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "openrouter": Preset("OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "together": Preset("Together AI", "https://api.together.xyz/v1", "TOGETHER_API_KEY"),
    "ollama": Preset("Ollama", "http://localhost:11434/v1", concurrency=1),
    "llama-cpp": Preset("llama.cpp", "http://localhost:8080/v1", concurrency=1),
    "lm-studio": Preset("LM Studio", "http://localhost:1234/v1", concurrency=1),
    "vllm": Preset("vLLM", "http://localhost:8000/v1", concurrency=32),
    "local": Preset(
        "Hugging Face models on this machine", concurrency=1, kind=Connection.Kind.LOCAL
    ),
}


def preset_of(connection: Connection) -> str:
    """The name of the preset that a stored connection is most like."""
    same = (
        name
        for name, preset in PRESETS.items()
        if (preset.kind, preset.address) == (connection.kind, connection.address)
    )
    return next(same, connection.kind)
