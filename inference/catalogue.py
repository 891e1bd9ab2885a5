"""The models that natmem can fetch by name. Every file is pinned by revision and checksum."""

from dataclasses import dataclass


@dataclass(frozen=True)
class File:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.7
    top_p: float = 0.9
    top_k: int = 40
    min_p: float = 0.0
    presence_penalty: float = 0.0
    frequency_penalty: float = 0.0
    repeat_penalty: float = 1.0
    seed: int | None = None


@dataclass(frozen=True)
class Model:
    name: str
    repository: str
    revision: str
    gguf: File
    # When its makers publish no GGUF, natmem converts these files into one.
    sources: tuple[File, ...] = ()

    @property
    def downloads(self) -> tuple[File, ...]:
        return self.sources or (self.gguf,)

    def url(self, file: File, endpoint: str) -> str:
        return f"{endpoint.rstrip('/')}/{self.repository}/resolve/{self.revision}/{file.name}"


@dataclass(frozen=True, kw_only=True)
class ChatModel(Model):
    sampling: Sampling


@dataclass(frozen=True, kw_only=True)
class EmbeddingModel(Model):
    # Longer texts are embedded in parts.
    max_tokens: int
    query_prefix: str = ""


@dataclass(frozen=True, kw_only=True)
class RerankingModel(Model):
    # Of a question and a text together.
    max_tokens: int


# Qwen's advice for chat without thinking.
QWEN_SAMPLING = Sampling(temperature=0.7, top_p=0.8, top_k=20, presence_penalty=1.5)

QWEN_4B = ChatModel(
    "qwen3.5-4b",
    "unsloth/Qwen3.5-4B-GGUF",
    "e87f176479d0855a907a41277aca2f8ee7a09523",
    File("Qwen3.5-4B-Q4_K_M.gguf", 2_740_937_888, "00fe7986ff5f6b463e62455821146049db6f9313603938a70800d1fb69ef11a4"),
    sampling=QWEN_SAMPLING,
)
QWEN_2B = ChatModel(
    "qwen3.5-2b",
    "unsloth/Qwen3.5-2B-GGUF",
    "f6d5376be1edb4d416d56da11e5397a961aca8ae",
    File("Qwen3.5-2B-Q4_K_M.gguf", 1_280_835_840, "aaf42c8b7c3cab2bf3d69c355048d4a0ee9973d48f16c731c0520ee914699223"),
    sampling=QWEN_SAMPLING,
)
QWEN_08B = ChatModel(
    "qwen3.5-0.8b",
    "unsloth/Qwen3.5-0.8B-GGUF",
    "6ab461498e2023f6e3c1baea90a8f0fe38ab64d0",
    File("Qwen3.5-0.8B-Q4_K_M.gguf", 532_517_120, "bd258782e35f7f458f8aced1adc053e6e92e89bc735ba3be89d38a06121dc517"),
    sampling=QWEN_SAMPLING,
)
_SMOL_TOKENIZER = (
    File("tokenizer_config.json", 3764, "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"),
    File("tokenizer.json", 2_104_556, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"),
)
# The temperature and top_p are its makers'. Without a penalty, a model this small often loops.
SMOL_SAMPLING = Sampling(temperature=0.2, top_p=0.9, repeat_penalty=1.1)
SMOL = ChatModel(
    "smollm2-1.7b",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "31b70e2e869a7173562077fd711b654946d38674",
    File(
        "SmolLM2-1.7B-Instruct-Q8_0.gguf",
        1_820_413_984,
        "428fe24596acb4ece932724215e6aa80179c1a40d1bfe1aa633b3b8b252a8081",
    ),
    (
        File("config.json", 908, "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea"),
        *_SMOL_TOKENIZER,
        File("model.safetensors", 3_422_777_952, "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8"),
    ),
    sampling=SMOL_SAMPLING,
)
STARTER = ChatModel(
    "smollm2-135m",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    File(
        "SmolLM2-135M-Instruct-Q8_0.gguf",
        144_810_432,
        "75394be950bedc64eee9edf1b1160893fc09bacfa4639c265e45c94526640cdc",
    ),
    (
        File("config.json", 861, "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"),
        *_SMOL_TOKENIZER,
        File("model.safetensors", 269_060_552, "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"),
    ),
    sampling=SMOL_SAMPLING,
)
MINILM = EmbeddingModel(
    "paraphrase-multilingual-minilm-l12-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    File(
        "paraphrase-multilingual-MiniLM-L12-v2-Q8_0.gguf",
        132_424_992,
        "89efe3f0ae938d50ec8f167b5772e76ad5ce3c4b532485ad3f89460d860f7081",
    ),
    (
        File("config.json", 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
        File("tokenizer.json", 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
        File("model.safetensors", 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
    ),
    max_tokens=128,
)
QWEN_EMBEDDING = EmbeddingModel(
    "qwen3-embedding-0.6b",
    "Qwen/Qwen3-Embedding-0.6B-GGUF",
    "370f27d7550e0def9b39c1f16d3fbaa13aa67728",
    File(
        "Qwen3-Embedding-0.6B-Q8_0.gguf",
        639_150_592,
        "06507c7b42688469c4e7298b0a1e16deff06caf291cf0a5b278c308249c3e439",
    ),
    max_tokens=512,
    query_prefix="Instruct: Given a message, retrieve earlier messages and notes that help to answer it\nQuery:",
)
MMARCO = RerankingModel(
    "mmarco-mminilmv2-l12-h384-v1",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "1427fd652930e4ba29e8149678df786c240d8825",
    File(
        "mmarco-mMiniLMv2-L12-H384-v1-Q8_0.gguf",
        133_016_576,
        "67a615a0e4a2d70da9a2a3b9ecd49ecbafcd5d4643c8f33d337c7117c14fc95f",
    ),
    (
        File("config.json", 891, "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77"),
        File("tokenizer.json", 17_082_660, "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626"),
        File("model.safetensors", 470_592_698, "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4"),
    ),
    max_tokens=192,
)

CHAT_MODELS = {model.name: model for model in (QWEN_4B, QWEN_2B, QWEN_08B, SMOL, STARTER)}
EMBEDDING_MODELS = {model.name: model for model in (MINILM, QWEN_EMBEDDING)}
RERANKING_MODELS = {MMARCO.name: MMARCO}
