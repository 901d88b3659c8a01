// Written by `npm run libraries` from transformers 5.17.0.

/** Tokenizers, processors and feature extractors. */
export const CLASSES_5 = `
ASTFeatureExtractor
AlbertTokenizer
AlignProcessor
AltCLIPProcessor
AriaImageProcessor
AriaProcessor
AudioFlamingo3Processor
AyaVisionProcessor
BarkProcessor
BartTokenizer
BarthezTokenizer
BartphoTokenizer
BaseImageProcessor
BaseVideoProcessor
BasicTokenizer
BeitImageProcessor
BertGenerationTokenizer
BertJapaneseTokenizer
BertTokenizer
BertweetTokenizer
BigBirdTokenizer
BioGptTokenizer
BitImageProcessor
BlenderbotSmallTokenizer
BlenderbotTokenizer
Blip2Processor
BlipImageProcessor
BlipProcessor
BridgeTowerImageProcessor
BridgeTowerProcessor
BrosProcessor
ByT5Tokenizer
CHMv2ImageProcessor
CLIPImageProcessor
CLIPProcessor
CLIPSegProcessor
CLIPTokenizer
CTRLTokenizer
CamembertTokenizer
CanaryProcessor
CanineTokenizer
ChameleonImageProcessor
ChameleonProcessor
CharacterTokenizer
ChineseCLIPImageProcessor
ChineseCLIPProcessor
ClapFeatureExtractor
ClapProcessor
ClvpFeatureExtractor
ClvpProcessor
ClvpTokenizer
CodeGenTokenizer
CodeLlamaTokenizer
Cohere2VisionImageProcessor
Cohere2VisionProcessor
CohereAsrFeatureExtractor
CohereAsrProcessor
CohereCompassImageProcessor
CohereCompassProcessor
CohereCompassVideoProcessor
CohereTokenizer
ColModernVBertProcessor
ColPaliProcessor
ColQwen2Processor
ConditionalDetrImageProcessor
ConvBertTokenizer
ConvNextImageProcessor
Cosmos3EdgeImageProcessor
Cosmos3EdgeProcessor
Cosmos3EdgeVideoProcessor
CpmAntTokenizer
CpmTokenizer
CsmProcessor
DINOv3ViTImageProcessor
DPRContextEncoderTokenizer
DPRQuestionEncoderTokenizer
DPRReaderTokenizer
DPTImageProcessor
DacFeatureExtractor
DataProcessor
DebertaTokenizer
DebertaV2Tokenizer
DeepseekOcr2ImageProcessor
DeepseekOcr2Processor
DeepseekVLHybridImageProcessor
DeepseekVLHybridProcessor
DeepseekVLImageProcessor
DeepseekVLProcessor
DeformableDetrImageProcessor
DeiTImageProcessor
DepthProImageProcessor
DetrImageProcessor
DiaFeatureExtractor
DiaProcessor
DiaTokenizer
DistilBertTokenizer
DonutImageProcessor
DonutProcessor
EfficientLoFTRImageProcessor
EfficientNetImageProcessor
Emu3ImageProcessor
Emu3Processor
EncodecFeatureExtractor
EomtImageProcessor
Ernie4_5_VLMoeImageProcessor
Ernie4_5_VLMoeProcessor
Ernie4_5_VLMoeVideoProcessor
Ernie4_5_VL_MoeImageProcessor
EsmTokenizer
EsmcTokenizer
EvollaProcessor
Exaone4_5_Processor
FNetTokenizer
FSMTTokenizer
FastSpeech2ConformerTokenizer
FlaubertTokenizer
FlavaImageProcessor
FlavaProcessor
Florence2Processor
FunAsrNanoFeatureExtractor
FunAsrNanoProcessor
FunnelTokenizer
FuyuImageProcessor
FuyuProcessor
GLPNImageProcessor
GPT2Tokenizer
GPTNeoXJapaneseTokenizer
GPTNeoXTokenizer
GPTSw3Tokenizer
Gemma3ImageProcessor
Gemma3Processor
Gemma3nAudioFeatureExtractor
Gemma3nProcessor
Gemma4AudioFeatureExtractor
Gemma4ImageProcessor
Gemma4Processor
Gemma4UnifiedAudioFeatureExtractor
Gemma4UnifiedImageProcessor
Gemma4UnifiedProcessor
Gemma4UnifiedVideoProcessor
Gemma4VideoProcessor
GemmaTokenizer
GitProcessor
Glm46VImageProcessor
Glm46VProcessor
Glm46VVideoProcessor
Glm4vImageProcessor
Glm4vProcessor
Glm4vVideoProcessor
Glm5NextImageProcessor
Glm5NextProcessor
Glm5NextVideoProcessor
GlmAsrProcessor
GlmImageImageProcessor
GlmImageProcessor
GlmgaImageProcessor
GlmgaVideoProcessor
GotOcr2ImageProcessor
GotOcr2Processor
Granite4VisionProcessor
GraniteSpeech5FeatureExtractor
GraniteSpeech5Processor
GraniteSpeechFeatureExtractor
GraniteSpeechProcessor
GroundingDinoImageProcessor
GroundingDinoProcessor
HerbertTokenizer
HiggsAudioV2Processor
HunYuanVLImageProcessor
HunYuanVLProcessor
Idefics2ImageProcessor
Idefics2Processor
Idefics3ImageProcessor
Idefics3Processor
IdeficsImageProcessor
IdeficsProcessor
ImageGPTImageProcessor
InklingFeatureExtractor
InklingImageProcessor
InklingProcessor
InstructBlipProcessor
InstructBlipVideoProcessor
InstructBlipVideoVideoProcessor
InternVLProcessor
InternVLVideoProcessor
JanusImageProcessor
JanusProcessor
Kimi_K25ImageProcessor
Kimi_K25Processor
Kimi_K25VideoProcessor
Kosmos2Processor
Kosmos2_5ImageProcessor
Kosmos2_5Processor
KyutaiSpeechToTextFeatureExtractor
KyutaiSpeechToTextProcessor
LasrFeatureExtractor
LasrProcessor
LasrTokenizer
LayoutLMv2ImageProcessor
LayoutLMv2Processor
LayoutLMv2Tokenizer
LayoutLMv3ImageProcessor
LayoutLMv3Processor
LayoutLMv3Tokenizer
LayoutXLMProcessor
LayoutXLMTokenizer
LevitImageProcessor
Lfm2VlImageProcessor
Lfm2VlProcessor
LightGlueImageProcessor
LightOnOcrProcessor
Llama4ImageProcessor
Llama4Processor
LlamaTokenizer
LlavaImageProcessor
LlavaNextImageProcessor
LlavaNextProcessor
LlavaNextVideoProcessor
LlavaNextVideoVideoProcessor
LlavaOnevisionImageProcessor
LlavaOnevisionProcessor
LlavaOnevisionVideoProcessor
LlavaProcessor
LukeTokenizer
M2M100Tokenizer
MBart50Tokenizer
MBartTokenizer
MLukeTokenizer
MPNetTokenizer
MarianTokenizer
MarkupLMFeatureExtractor
MarkupLMProcessor
MarkupLMTokenizer
Mask2FormerImageProcessor
MaskFormerImageProcessor
MecabTokenizer
MgpstrProcessor
MgpstrTokenizer
MiniCPMV4_6ImageProcessor
MiniCPMV4_6Processor
MiniCPMV4_6VideoProcessor
MiniMaxM3VLImageProcessor
MiniMaxM3VLProcessor
MiniMaxM3VLVideoProcessor
MistralCommonBackend
MllamaImageProcessor
MllamaProcessor
MobileBertTokenizer
MobileNetV1ImageProcessor
MobileNetV2ImageProcessor
MobileViTImageProcessor
MoonshineStreamingProcessor
MuseGlimmerImageProcessor
MuseGlimmerProcessor
MuseGlimmerVideoProcessor
MusicFlamingoProcessor
MusicgenMelodyFeatureExtractor
MusicgenMelodyProcessor
MusicgenProcessor
MyT5Tokenizer
Nemotron3_5AsrProcessor
NemotronAsrStreamingFeatureExtractor
NemotronAsrStreamingProcessor
NeoMMEImageProcessor
NeoMMEProcessor
NeuCodecFeatureExtractor
NllbTokenizer
NougatImageProcessor
NougatProcessor
NougatTokenizer
OmDetTurboProcessor
OneFormerImageProcessor
OneFormerProcessor
OpenAIGPTTokenizer
Ovis2ImageProcessor
Ovis2Processor
OwlViTImageProcessor
OwlViTProcessor
Owlv2ImageProcessor
Owlv2Processor
PI0ImageProcessor
PI0Processor
PLBartTokenizer
PPChart2TableImageProcessor
PPChart2TableProcessor
PPDocLayoutV2ImageProcessor
PPDocLayoutV3ImageProcessor
PPFormulaNetImageProcessor
PPFormulaNetProcessor
PPLCNetImageProcessor
PPOCRV5ServerDetImageProcessor
PPOCRV5ServerRecImageProcessor
PPOCRV6SmallRecImageProcessor
PaddleOCRVLImageProcessor
PaddleOCRVLProcessor
PaliGemmaProcessor
ParakeetFeatureExtractor
ParakeetProcessor
ParakeetTokenizer
PeAudioFeatureExtractor
PeAudioProcessor
PeAudioVideoProcessor
PeVideoProcessor
PeVideoVideoProcessor
PegasusTokenizer
PerceiverImageProcessor
PerceiverTokenizer
PerceptionLMImageProcessor
PerceptionLMProcessor
PerceptionLMVideoProcessor
Phi4MultimodalFeatureExtractor
Phi4MultimodalImageProcessor
Phi4MultimodalProcessor
PhobertTokenizer
Pix2StructImageProcessor
Pix2StructProcessor
PixtralImageProcessor
PixtralProcessor
PoolFormerImageProcessor
Pop2PianoFeatureExtractor
Pop2PianoProcessor
Pop2PianoTokenizer
PreTrainedTokenizer
PromptDepthAnythingImageProcessor
ProphetNetTokenizer
PvtImageProcessor
PythonBackend
QianfanOCRProcessor
Qwen2AudioProcessor
Qwen2Tokenizer
Qwen2VLImageProcessor
Qwen2VLProcessor
Qwen2VLVideoProcessor
Qwen2_5OmniProcessor
Qwen2_5_VLProcessor
Qwen3ASRFeatureExtractor
Qwen3ASRProcessor
Qwen3OmniMoeProcessor
Qwen3VLProcessor
Qwen3VLVideoProcessor
Qwen3_5Tokenizer
RTDetrImageProcessor
RagTokenizer
ReformerTokenizer
RemBertTokenizer
RfDetrImageProcessor
RoCBertTokenizer
RoFormerTokenizer
RobertaTokenizer
SLANeXtImageProcessor
Sam2ImageProcessor
Sam2Processor
Sam2VideoProcessor
Sam2VideoVideoProcessor
Sam3ImageProcessor
Sam3Processor
Sam3TrackerProcessor
Sam3TrackerVideoProcessor
Sam3VideoProcessor
SamHQProcessor
SamImageProcessor
SamProcessor
Sapiens2ImageProcessor
SeamlessM4TFeatureExtractor
SeamlessM4TProcessor
SeamlessM4TTokenizer
SegGptImageProcessor
SegformerImageProcessor
SentencePieceBackend
SequenceFeatureExtractor
ShieldGemma2Processor
Siglip2ImageProcessor
Siglip2Processor
Siglip2Tokenizer
SiglipImageProcessor
SiglipProcessor
SiglipTokenizer
SingleSentenceClassificationProcessor
SmolVLMImageProcessor
SmolVLMProcessor
SmolVLMVideoProcessor
Speech2TextFeatureExtractor
Speech2TextProcessor
Speech2TextTokenizer
SpeechT5FeatureExtractor
SpeechT5Processor
SpeechT5Tokenizer
SplinterTokenizer
SquadV1Processor
SquadV2Processor
SqueezeBertTokenizer
Step3p7ImageProcessor
Step3p7Processor
SuperGlueImageProcessor
SuperPointImageProcessor
Swin2SRImageProcessor
T5Tokenizer
TapasTokenizer
TextNetImageProcessor
TimesformerVideoProcessor
TimmWrapperImageProcessor
Tipsv2DptImageProcessor
Tipsv2ImageProcessor
Tipsv2Processor
Tipsv2Tokenizer
TokenizersBackend
TrOCRProcessor
TvpImageProcessor
TvpProcessor
UVDocImageProcessor
UdopProcessor
UdopTokenizer
UnivNetFeatureExtractor
VJEPA2VideoProcessor
ViTImageProcessor
VibeVoiceAcousticTokenizerFeatureExtractor
VibeVoiceAsrProcessor
VibeVoiceProcessor
VideoLlama3ImageProcessor
VideoLlama3Processor
VideoLlama3VideoProcessor
VideoLlavaImageProcessor
VideoLlavaProcessor
VideoLlavaVideoProcessor
VideoMAEImageProcessor
VideoMAEVideoProcessor
VideoPrismProcessor
VideoPrismTokenizer
VideomtVideoProcessor
ViltImageProcessor
ViltProcessor
VisionTextDualEncoderProcessor
VitMatteImageProcessor
VitPoseImageProcessor
VitsTokenizer
VivitImageProcessor
VivitVideoProcessor
VoxtralProcessor
VoxtralRealtimeFeatureExtractor
VoxtralRealtimeProcessor
Wav2Vec2BertProcessor
Wav2Vec2CTCTokenizer
Wav2Vec2FeatureExtractor
Wav2Vec2PhonemeCTCTokenizer
Wav2Vec2Processor
WhisperFeatureExtractor
WhisperProcessor
WhisperTokenizer
WordpieceTokenizer
XCLIPProcessor
XGLMTokenizer
XLMRobertaTokenizer
XLMTokenizer
XLNetTokenizer
Xcodec2FeatureExtractor
YolosImageProcessor
ZoeDepthImageProcessor
`;

/** Each is a `TokenizerClass`. */
export const TOKENIZERS = `
AlbertTokenizer {"files":["spiece.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"[CLS]","eos_token":"[SEP]","unk_token":"<unk>","sep_token":"[SEP]","pad_token":"<pad>","cls_token":"[CLS]","mask_token":"[MASK]"}}
BartTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
BarthezTokenizer {"files":["sentencepiece.bpe.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
BartphoTokenizer {"files":["sentencepiece.bpe.model"]}
BertGenerationTokenizer {"files":["spiece.model"]}
BertJapaneseTokenizer {"files":["vocab.txt"]}
BertTokenizer {"files":["vocab.txt"],"isFast":true,"kind":"WordPiece","defaults":{"unk_token":"[UNK]","sep_token":"[SEP]","pad_token":"[PAD]","cls_token":"[CLS]","mask_token":"[MASK]"}}
BertweetTokenizer {"files":["vocab.txt","bpe.codes"]}
BigBirdTokenizer {"files":["spiece.model"],"isFast":true,"kind":"SentencePiece","defaults":{"unk_token":"<unk>","bos_token":"<s>","eos_token":"</s>","pad_token":"<pad>","sep_token":"[SEP]","mask_token":"[MASK]","cls_token":"[CLS]"}}
BioGptTokenizer {"files":["vocab.json","merges.txt"]}
BlenderbotSmallTokenizer {"files":["vocab.json","merges.txt"]}
BlenderbotTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
ByT5Tokenizer
CLIPTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"unk_token":"<|endoftext|>","bos_token":"<|startoftext|>","eos_token":"<|endoftext|>","pad_token":"<|endoftext|>"}}
CTRLTokenizer {"files":["vocab.json","merges.txt"]}
CamembertTokenizer {"files":["sentencepiece.bpe.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
CanineTokenizer
ClvpTokenizer {"files":["vocab.json","merges.txt"]}
CodeGenTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"unk_token":"<|endoftext|>","bos_token":"<|endoftext|>","eos_token":"<|endoftext|>"}}
CodeLlamaTokenizer {"files":["tokenizer.model"],"isFast":true,"kind":"SentencePiece","defaults":{"unk_token":"<unk>","bos_token":"<s>","eos_token":"</s>","prefix_token":"▁<PRE>","middle_token":"▁<MID>","suffix_token":"▁<SUF>","eot_token":"▁<EOT>","fill_token":"<FILL_ME>"}}
CohereTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"unk_token":"<UNK>","bos_token":"<BOS_TOKEN>","eos_token":"<|END_OF_TURN_TOKEN|>","pad_token":"<PAD>","cls_token":"<CLS>","sep_token":"<SEP>","mask_token":"<MASK_TOKEN>"}}
ConvBertTokenizer {"files":["vocab.txt"],"isFast":true,"defaults":{"unk_token":"[UNK]","sep_token":"[SEP]","pad_token":"[PAD]","cls_token":"[CLS]","mask_token":"[MASK]"}}
CpmAntTokenizer {"files":["vocab.txt"]}
CpmTokenizer {"files":["spiece.model"]}
DPRContextEncoderTokenizer {"files":["vocab.txt"],"isFast":true,"kind":"WordPiece"}
DPRQuestionEncoderTokenizer {"files":["vocab.txt"],"isFast":true,"kind":"WordPiece"}
DPRReaderTokenizer {"files":["vocab.txt"],"isFast":true,"kind":"WordPiece"}
DebertaTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"bos_token":"[CLS]","eos_token":"[SEP]","sep_token":"[SEP]","cls_token":"[CLS]","unk_token":"[UNK]","pad_token":"[PAD]","mask_token":"[MASK]"}}
DebertaV2Tokenizer {"files":["spm.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"[CLS]","eos_token":"[SEP]","unk_token":"[UNK]","sep_token":"[SEP]","pad_token":"[PAD]","cls_token":"[CLS]","mask_token":"[MASK]"}}
DiaTokenizer
DistilBertTokenizer {"files":["vocab.txt"],"isFast":true,"kind":"WordPiece"}
EsmTokenizer {"files":["vocab.txt"]}
EsmcTokenizer {"isFast":true,"defaults":{"unk_token":"<unk>","cls_token":"<cls>","pad_token":"<pad>","mask_token":"<mask>","eos_token":"<eos>","chain_break_token":"|"}}
FNetTokenizer {"files":["spiece.model"],"isFast":true,"defaults":{"bos_token":"[CLS]","eos_token":"[SEP]","unk_token":"<unk>","sep_token":"[SEP]","pad_token":"<pad>","cls_token":"[CLS]","mask_token":"[MASK]"}}
FSMTTokenizer {"files":["vocab-src.json","merges.txt"]}
FastSpeech2ConformerTokenizer {"files":["vocab.json"]}
FlaubertTokenizer {"files":["vocab.json","merges.txt"]}
FunnelTokenizer {"files":["vocab.txt"],"isFast":true,"kind":"WordPiece","defaults":{"unk_token":"<unk>","sep_token":"<sep>","pad_token":"<pad>","cls_token":"<cls>","mask_token":"<mask>","bos_token":"<s>","eos_token":"</s>"}}
GPT2Tokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"unk_token":"<|endoftext|>","bos_token":"<|endoftext|>","eos_token":"<|endoftext|>"}}
GPTNeoXJapaneseTokenizer {"files":["vocab.txt"]}
GPTNeoXTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"unk_token":"<|endoftext|>","bos_token":"<|endoftext|>","eos_token":"<|endoftext|>","pad_token":"<|padding|>"}}
GPTSw3Tokenizer {"files":["spiece.model"]}
GemmaTokenizer {"isFast":true,"kind":"SentencePiece","defaults":{"unk_token":"<unk>","bos_token":"<bos>","eos_token":"<eos>","pad_token":"<pad>","mask_token":"<mask>"}}
HerbertTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"defaults":{"cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>","sep_token":"</s>"}}
LasrTokenizer {"files":["spiece.model"],"isFast":true,"kind":"SentencePiece","defaults":{"eos_token":"</s>","unk_token":"<unk>","pad_token":"<pad>"}}
LayoutLMv2Tokenizer {"files":["vocab.txt"],"isFast":true,"kind":"WordPiece","defaults":{"unk_token":"[UNK]","sep_token":"[SEP]","pad_token":"[PAD]","cls_token":"[CLS]","mask_token":"[MASK]"}}
LayoutLMv3Tokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
LayoutXLMTokenizer {"files":["sentencepiece.bpe.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
LlamaTokenizer {"files":["tokenizer.model"],"isFast":true,"kind":"SentencePiece","defaults":{"unk_token":"<unk>","bos_token":"<s>","eos_token":"</s>"}}
LukeTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>","entity_unk_token":"[UNK]","entity_pad_token":"[PAD]","entity_mask_token":"[MASK]","entity_mask2_token":"[MASK2]"}}
M2M100Tokenizer {"files":["vocab.json"]}
MBart50Tokenizer {"files":["sentencepiece.bpe.model"],"isFast":true,"kind":"SentencePiece","defaults":{"eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
MBartTokenizer {"files":["sentencepiece.bpe.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
MLukeTokenizer {"files":["sentencepiece.bpe.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>","entity_unk_token":"[UNK]","entity_pad_token":"[PAD]","entity_mask_token":"[MASK]","entity_mask2_token":"[MASK2]"}}
MPNetTokenizer {"files":["vocab.txt"],"isFast":true,"kind":"WordPiece","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"[UNK]","pad_token":"<pad>","mask_token":"<mask>"}}
MarianTokenizer {"files":["source.spm"]}
MarkupLMTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
MgpstrTokenizer {"files":["vocab.json"]}
MobileBertTokenizer {"files":["vocab.txt"],"isFast":true,"kind":"WordPiece","defaults":{"unk_token":"[UNK]","sep_token":"[SEP]","pad_token":"[PAD]","cls_token":"[CLS]","mask_token":"[MASK]"}}
MyT5Tokenizer {"files":["byte_maps.json"]}
NllbTokenizer {"files":["sentencepiece.bpe.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
NougatTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"unk_token":"<unk>","bos_token":"<s>","eos_token":"</s>","pad_token":"<pad>"}}
OpenAIGPTTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"defaults":{"unk_token":"<unk>"}}
PLBartTokenizer {"files":["sentencepiece.bpe.model"]}
ParakeetTokenizer {"files":["tokenizer.model"],"isFast":true}
PegasusTokenizer {"files":["spiece.model"],"isFast":true,"defaults":{"pad_token":"<pad>","eos_token":"</s>","unk_token":"<unk>","mask_token":"<mask_2>"}}
PerceiverTokenizer
PhobertTokenizer {"files":["vocab.txt","bpe.codes"]}
PreTrainedTokenizer
ProphetNetTokenizer {"files":["prophetnet.tokenizer"]}
Qwen2Tokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"unk_token":"<|endoftext|>","eos_token":"<|endoftext|>","pad_token":"<|endoftext|>"}}
Qwen3_5Tokenizer {"files":["tokenizer.model"],"isFast":true,"kind":"byte-level","defaults":{"unk_token":"<|endoftext|>","eos_token":"<|endoftext|>","pad_token":"<|endoftext|>"}}
ReformerTokenizer {"files":["spiece.model"],"isFast":true,"kind":"SentencePiece","defaults":{"eos_token":"</s>","unk_token":"<unk>"}}
RemBertTokenizer {"files":["sentencepiece.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"[CLS]","eos_token":"[SEP]","unk_token":"<unk>","sep_token":"[SEP]","pad_token":"<pad>","cls_token":"[CLS]","mask_token":"[MASK]"}}
RoCBertTokenizer {"files":["vocab.txt"]}
RoFormerTokenizer {"files":["vocab.txt"],"isFast":true,"defaults":{"unk_token":"[UNK]","sep_token":"[SEP]","pad_token":"[PAD]","cls_token":"[CLS]","mask_token":"[MASK]"}}
RobertaTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
SeamlessM4TTokenizer {"files":["sentencepiece.bpe.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>"}}
Siglip2Tokenizer {"isFast":true,"kind":"SentencePiece","defaults":{"unk_token":"<unk>","bos_token":"<bos>","eos_token":"<eos>","pad_token":"<pad>","mask_token":"<mask>"}}
SiglipTokenizer {"files":["spiece.model"]}
Speech2TextTokenizer {"files":["vocab.json"]}
SpeechT5Tokenizer {"files":["spm_char.model"]}
SplinterTokenizer {"files":["vocab.txt"],"isFast":true,"kind":"WordPiece","defaults":{"unk_token":"[UNK]","sep_token":"[SEP]","pad_token":"[PAD]","cls_token":"[CLS]","mask_token":"[MASK]","question_token":"[QUESTION]"}}
SqueezeBertTokenizer {"files":["vocab.txt"],"isFast":true,"kind":"WordPiece","defaults":{"unk_token":"[UNK]","sep_token":"[SEP]","pad_token":"[PAD]","cls_token":"[CLS]","mask_token":"[MASK]"}}
T5Tokenizer {"files":["spiece.model"],"isFast":true,"kind":"SentencePiece","defaults":{"eos_token":"</s>","unk_token":"<unk>","pad_token":"<pad>"}}
TapasTokenizer {"files":["vocab.txt"]}
Tipsv2Tokenizer {"files":["tokenizer.model"],"isFast":true,"kind":"SentencePiece","defaults":{"unk_token":"<unk>","pad_token":"<pad>"}}
UdopTokenizer {"files":["spiece.model"],"isFast":true,"kind":"SentencePiece","defaults":{"eos_token":"</s>","sep_token":"</s>","unk_token":"<unk>","pad_token":"<pad>"}}
VideoPrismTokenizer {"files":["spiece.model"],"isFast":true,"kind":"SentencePiece","defaults":{"eos_token":"</s>","unk_token":"<unk>","pad_token":"<pad>"}}
VitsTokenizer {"files":["vocab.json"]}
Wav2Vec2CTCTokenizer {"files":["vocab.json"]}
Wav2Vec2PhonemeCTCTokenizer {"files":["vocab.json"]}
WhisperTokenizer {"files":["vocab.json","merges.txt"],"isFast":true,"kind":"byte-level","defaults":{"unk_token":"<|endoftext|>","bos_token":"<|endoftext|>","eos_token":"<|endoftext|>"}}
XGLMTokenizer {"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>"}}
XLMRobertaTokenizer {"files":["sentencepiece.bpe.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"<s>","eos_token":"</s>","sep_token":"</s>","cls_token":"<s>","unk_token":"<unk>","pad_token":"<pad>","mask_token":"<mask>"}}
XLMTokenizer {"files":["vocab.json","merges.txt"]}
XLNetTokenizer {"files":["spiece.model"],"isFast":true,"kind":"SentencePiece","defaults":{"bos_token":"<s>","eos_token":"</s>","unk_token":"<unk>","sep_token":"<sep>","pad_token":"<pad>","cls_token":"<cls>","mask_token":"<mask>"}}
`;

/** By model type, its `Inputs`. */
export const INPUTS = `
EvollaModel {"tokenizer":"TokenizersBackend","text":true}
afmoe {"text":true}
aimv2 {"tokenizer":"CLIPTokenizer","text":true,"image":true}
aimv2_vision_model {"image":true}
albert {"tokenizer":"AlbertTokenizer","text":true}
align {"tokenizer":"BertTokenizer","text":true,"image":true}
altclip {"image":true}
apertus {"text":true}
arcee {"text":true}
arctic {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
aria {"tokenizer":"TokenizersBackend","text":true,"image":true}
aria_text {"text":true}
audio-spectrogram-transformer {"audio":true}
audioflamingo3 {"tokenizer":"Qwen2Tokenizer","text":true,"audio":true}
axk1 {"text":true}
axk2 {"text":true}
aya_vision {"tokenizer":"CohereTokenizer","text":true,"image":true}
bamba {"text":true}
bark {"tokenizer":"BertTokenizer","text":true}
bart {"tokenizer":"RobertaTokenizer","text":true}
barthez {"tokenizer":"BarthezTokenizer","text":true}
bartpho {"tokenizer":"BartphoTokenizer","text":true}
beit {"image":true}
bert {"tokenizer":"BertTokenizer","text":true}
bert-generation {"tokenizer":"BertGenerationTokenizer","text":true}
bert-japanese {"tokenizer":"BertJapaneseTokenizer","text":true}
bertweet {"tokenizer":"BertweetTokenizer","text":true}
big_bird {"tokenizer":"BigBirdTokenizer","text":true}
bigbird_pegasus {"tokenizer":"TokenizersBackend","text":true}
biogpt {"tokenizer":"BioGptTokenizer","text":true}
bit {"image":true}
bitnet {"text":true}
blenderbot {"tokenizer":"BlenderbotTokenizer","text":true}
blenderbot-small {"tokenizer":"BlenderbotSmallTokenizer","text":true}
blip {"tokenizer":"BertTokenizer","text":true,"image":true}
blip-2 {"tokenizer":"GPT2Tokenizer","text":true,"image":true}
bloom {"text":true}
blt {"text":true}
bridgetower {"tokenizer":"RobertaTokenizer","text":true,"image":true}
bros {"tokenizer":"BertTokenizer","text":true}
byt5 {"tokenizer":"ByT5Tokenizer","text":true}
camembert {"tokenizer":"CamembertTokenizer","text":true}
camembertv2-base {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
canary {"tokenizer":"TokenizersBackend","text":true,"audio":true}
canine {"tokenizer":"CanineTokenizer","text":true}
chameleon {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"image":true}
chatlm {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
chinese_clip {"tokenizer":"BertTokenizer","text":true,"image":true}
chmv2 {"image":true}
clap {"tokenizer":"RobertaTokenizer","text":true,"audio":true}
clip {"tokenizer":"CLIPTokenizer","text":true,"image":true}
clipseg {"tokenizer":"CLIPTokenizer","text":true,"image":true}
clvp {"tokenizer":"ClvpTokenizer","text":true,"audio":true}
code_llama {"tokenizer":"CodeLlamaTokenizer","text":true}
codegen {"tokenizer":"GPT2Tokenizer","text":true}
cohere {"tokenizer":"CohereTokenizer","text":true}
cohere2 {"tokenizer":"CohereTokenizer","text":true}
cohere2_moe {"text":true}
cohere2_vision {"image":true}
cohere_asr {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"audio":true}
cohere_compass {"image":true}
cohere_compass_text {"text":true}
colpali {"image":true}
colqwen2 {"tokenizer":"Qwen2Tokenizer","text":true,"image":true}
conditional_detr {"image":true}
convbert {"tokenizer":"BertTokenizer","text":true}
convnext {"image":true}
convnextv2 {"image":true}
cosmos3_edge {"image":true}
cosmos3_omni {"tokenizer":"Qwen2Tokenizer","text":true,"image":true}
cpm {"tokenizer":"CpmTokenizer","text":true}
cpmant {"tokenizer":"CpmAntTokenizer","text":true}
csm {"audio":true}
ctrl {"tokenizer":"CTRLTokenizer","text":true}
cvt {"image":true}
cwm {"text":true}
dac {"audio":true}
data2vec-audio {"tokenizer":"Wav2Vec2CTCTokenizer","text":true,"audio":true}
data2vec-text {"tokenizer":"RobertaTokenizer","text":true}
data2vec-vision {"image":true}
dbrx {"tokenizer":"GPT2Tokenizer","text":true}
deberta {"tokenizer":"DebertaTokenizer","text":true}
deberta-v2 {"tokenizer":"DebertaV2Tokenizer","text":true}
deepseek_ocr {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
deepseek_ocr2 {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"image":true}
deepseek_v2 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
deepseek_v3 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
deepseek_v32 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
deepseek_v4 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
deepseek_vl {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"image":true}
deepseek_vl_hybrid {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"image":true}
deepseek_vl_v2 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
deformable_detr {"image":true}
deimv2 {"image":true}
deit {"image":true}
depth_anything {"image":true}
depth_pro {"image":true}
detr {"image":true}
dia {"tokenizer":"DiaTokenizer","text":true,"audio":true}
diffllama {"text":true}
diffusion_gemma {"tokenizer":"GemmaTokenizer","text":true}
dinat {"image":true}
dinov2 {"image":true}
dinov3_vit {"image":true}
distilbert {"tokenizer":"BertTokenizer","text":true}
doge {"text":true}
donut-swin {"image":true}
dots1 {"text":true}
dpr {"tokenizer":"DPRQuestionEncoderTokenizer","text":true}
dpt {"image":true}
edgetam {"image":true}
efficientloftr {"image":true}
efficientnet {"image":true}
electra {"tokenizer":"BertTokenizer","text":true}
emu3 {"tokenizer":"GPT2Tokenizer","text":true,"image":true}
encodec {"audio":true}
eomt {"image":true}
eomt_dinov3 {"image":true}
ernie {"tokenizer":"BertTokenizer","text":true}
ernie4_5 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
ernie4_5_moe {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
ernie4_5_vl_moe {"image":true}
esm {"tokenizer":"EsmTokenizer","text":true}
esmc {"tokenizer":"EsmcTokenizer","text":true}
esmfold2 {"tokenizer":"EsmcTokenizer","text":true}
exaone4 {"text":true}
exaone4_5 {"image":true}
exaone_moe {"text":true}
falcon {"text":true}
falcon_h1 {"text":true}
falcon_mamba {"tokenizer":"GPTNeoXTokenizer","text":true}
fastspeech2_conformer {"text":true}
flaubert {"tokenizer":"FlaubertTokenizer","text":true}
flava {"tokenizer":"BertTokenizer","text":true,"image":true}
flex_olmo {"tokenizer":"TokenizersBackend","text":true}
florence2 {"tokenizer":"BartTokenizer","text":true,"image":true}
fnet {"tokenizer":"FNetTokenizer","text":true}
focalnet {"image":true}
fsmt {"tokenizer":"FSMTTokenizer","text":true}
fun_asr_nano {"tokenizer":"Qwen2Tokenizer","text":true,"audio":true}
funnel {"tokenizer":"FunnelTokenizer","text":true}
fuyu {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"image":true}
gemma {"tokenizer":"GemmaTokenizer","text":true}
gemma2 {"tokenizer":"GemmaTokenizer","text":true}
gemma3 {"tokenizer":"GemmaTokenizer","text":true,"image":true}
gemma3_text {"tokenizer":"GemmaTokenizer","text":true}
gemma3n {"tokenizer":"GemmaTokenizer","text":true,"image":true,"audio":true}
gemma3n_text {"tokenizer":"GemmaTokenizer","text":true}
gemma4 {"text":true,"image":true,"audio":true}
gemma4_assistant {"text":true}
gemma4_text {"text":true}
gemma4_unified {"text":true,"image":true,"audio":true}
gemma4_unified_assistant {"text":true}
gemma4_unified_text {"text":true}
git {"tokenizer":"BertTokenizer","text":true,"image":true}
glm {"tokenizer":"TokenizersBackend","text":true}
glm4 {"tokenizer":"TokenizersBackend","text":true}
glm46v {"image":true}
glm4_moe {"tokenizer":"TokenizersBackend","text":true}
glm4_moe_lite {"tokenizer":"TokenizersBackend","text":true}
glm4v {"tokenizer":"TokenizersBackend","text":true,"image":true}
glm4v_moe {"tokenizer":"TokenizersBackend","text":true}
glm5_next {"image":true}
glm_image {"tokenizer":"TokenizersBackend","text":true,"image":true}
glm_moe_dsa {"text":true}
glmasr {"tokenizer":"TokenizersBackend","text":true,"audio":true}
glmga {"image":true}
glpn {"image":true}
got_ocr2 {"tokenizer":"TokenizersBackend","text":true,"image":true}
gpt-sw3 {"tokenizer":"GPTSw3Tokenizer","text":true}
gpt2 {"tokenizer":"GPT2Tokenizer","text":true}
gpt_bigcode {"tokenizer":"TokenizersBackend","text":true}
gpt_neo {"tokenizer":"GPT2Tokenizer","text":true}
gpt_neox {"tokenizer":"GPTNeoXTokenizer","text":true}
gpt_neox_japanese {"tokenizer":"GPTNeoXJapaneseTokenizer","text":true}
gpt_oss {"text":true}
gptj {"tokenizer":"GPT2Tokenizer","text":true}
granite {"tokenizer":"TokenizersBackend","text":true}
granite4_vision {"image":true}
granite_speech {"audio":true}
granite_speech5_ctc {"tokenizer":"ParakeetTokenizer","text":true,"audio":true}
granite_speech5_encoder {"audio":true}
granite_speech_plus {"audio":true}
granite_swa {"text":true}
granitemoe {"tokenizer":"TokenizersBackend","text":true}
granitemoe_swa {"text":true}
granitemoehybrid {"tokenizer":"TokenizersBackend","text":true}
granitemoeshared {"tokenizer":"TokenizersBackend","text":true}
grounding-dino {"tokenizer":"BertTokenizer","text":true,"image":true}
groupvit {"tokenizer":"CLIPTokenizer","text":true,"image":true}
h2ovl_chat {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
helium {"text":true}
herbert {"tokenizer":"HerbertTokenizer","text":true}
hiera {"image":true}
higgs_audio_v2_tokenizer {"audio":true}
hrm_text {"text":true}
hubert {"tokenizer":"Wav2Vec2CTCTokenizer","text":true,"audio":true}
hunyuan_v1_dense {"text":true}
hunyuan_v1_moe {"text":true}
hunyuan_vl {"tokenizer":"Qwen2Tokenizer","text":true,"image":true}
hy_v3 {"text":true}
hy_v4 {"text":true}
hyperclovax {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
hyperclovax_vlm {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
ibert {"tokenizer":"RobertaTokenizer","text":true}
idefics {"tokenizer":"LlamaTokenizer","text":true,"image":true}
idefics2 {"tokenizer":"LlamaTokenizer","text":true,"image":true}
idefics3 {"image":true}
ijepa {"image":true}
imagegpt {"image":true}
inkling_mm_model {"image":true,"audio":true}
inkling_text {"text":true}
instructblip {"tokenizer":"GPT2Tokenizer","text":true,"image":true}
instructblipvideo {"tokenizer":"GPT2Tokenizer","text":true}
internlm2 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
internvl {"tokenizer":"Qwen2Tokenizer","text":true,"image":true}
jais2 {"tokenizer":"GPT2Tokenizer","text":true}
jamba {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
janus {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"image":true}
jetmoe {"text":true}
jina_embeddings_v3 {"tokenizer":"XLMRobertaTokenizer","text":true}
kimi_k25 {"tokenizer":"TokenizersBackend","text":true,"image":true}
kimi_linear {"tokenizer":"TokenizersBackend","text":true}
kosmos-2 {"tokenizer":"TokenizersBackend","text":true,"image":true}
kosmos-2.5 {"image":true}
kyutai_speech_to_text {"audio":true}
laguna {"text":true}
lasr_ctc {"tokenizer":"LasrTokenizer","text":true,"audio":true}
lasr_encoder {"tokenizer":"LasrTokenizer","text":true,"audio":true}
layoutlm {"tokenizer":"BertTokenizer","text":true}
layoutlmv2 {"tokenizer":"LayoutLMv2Tokenizer","text":true,"image":true}
layoutlmv3 {"tokenizer":"LayoutLMv3Tokenizer","text":true,"image":true}
layoutxlm {"tokenizer":"LayoutXLMTokenizer","text":true,"image":true}
led {"tokenizer":"LEDTokenizer","text":true}
levit {"image":true}
lfm2 {"text":true}
lfm2_moe {"text":true}
lfm2_vl {"image":true}
lightglue {"image":true}
lighton_ocr {"tokenizer":"Qwen2Tokenizer","text":true,"image":true}
lilt {"tokenizer":"RobertaTokenizer","text":true}
llama {"text":true}
llama4 {"text":true,"image":true}
llama4_text {"text":true}
llava {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"image":true}
llava_next {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"image":true}
llava_next_video {"image":true}
llava_onevision {"image":true}
longcat_flash {"text":true}
longformer {"tokenizer":"RobertaTokenizer","text":true}
luke {"tokenizer":"LukeTokenizer","text":true}
lw_detr {"image":true}
lxmert {"tokenizer":"LxmertTokenizer","text":true}
m2m_100 {"tokenizer":"M2M100Tokenizer","text":true}
mamba {"tokenizer":"GPTNeoXTokenizer","text":true}
mamba2 {"tokenizer":"GPTNeoXTokenizer","text":true}
marian {"tokenizer":"MarianTokenizer","text":true}
markuplm {"tokenizer":"MarkupLMTokenizer","text":true}
mask2former {"image":true}
maskformer {"image":true}
mbart {"tokenizer":"MBartTokenizer","text":true}
mbart50 {"tokenizer":"MBart50Tokenizer","text":true}
mega {"tokenizer":"RobertaTokenizer","text":true}
megatron-bert {"tokenizer":"BertTokenizer","text":true}
mellum {"text":true}
metaclip_2 {"tokenizer":"XLMRobertaTokenizer","text":true,"image":true}
mgp-str {"tokenizer":"MgpstrTokenizer","text":true,"image":true}
mimi {"audio":true}
mimo_v2_flash {"tokenizer":"TokenizersBackend","text":true}
minicpm3 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
minicpmv {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
minicpmv4_6 {"tokenizer":"TokenizersBackend","text":true,"image":true}
minimax {"text":true}
minimax_m2 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
minimax_m3_vl {"image":true}
minimax_m3_vl_text {"text":true}
ministral {"tokenizer":"TokenizersBackend","text":true}
ministral3 {"tokenizer":"TokenizersBackend","text":true}
mistral {"tokenizer":"TokenizersBackend","text":true}
mistral3 {"tokenizer":"TokenizersBackend","text":true,"image":true}
mixtral {"tokenizer":"TokenizersBackend","text":true}
mlcd {"image":true}
mllama {"text":true,"image":true}
mluke {"tokenizer":"MLukeTokenizer","text":true}
mm-grounding-dino {"tokenizer":"BertTokenizer","text":true,"image":true}
mobilebert {"tokenizer":"MobileBertTokenizer","text":true}
mobilenet_v1 {"image":true}
mobilenet_v2 {"image":true}
mobilevit {"image":true}
mobilevitv2 {"image":true}
modernbert {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
modernbert-decoder {"text":true}
molmo {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
molmo2 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
moonshine {"audio":true}
moshi {"text":true,"audio":true}
mpnet {"tokenizer":"MPNetTokenizer","text":true}
mpt {"tokenizer":"GPTNeoXTokenizer","text":true}
mra {"tokenizer":"RobertaTokenizer","text":true}
mt5 {"tokenizer":"T5Tokenizer","text":true}
muse_glimmer {"image":true}
musicgen {"tokenizer":"T5Tokenizer","text":true,"audio":true}
musicgen_melody {"tokenizer":"T5Tokenizer","text":true,"audio":true}
mvp {"tokenizer":"MvpTokenizer","text":true}
myt5 {"tokenizer":"MyT5Tokenizer","text":true}
nanochat {"text":true}
nemotron {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
nemotron3_5_asr {"tokenizer":"ParakeetTokenizer","text":true,"audio":true}
nemotron_asr_streaming {"tokenizer":"ParakeetTokenizer","text":true,"audio":true}
nemotron_asr_streaming_encoder {"audio":true}
nemotron_h {"text":true}
neomme {"image":true}
neucodec {"audio":true}
nezha {"tokenizer":"BertTokenizer","text":true}
nllb {"tokenizer":"NllbTokenizer","text":true}
nllb-moe {"tokenizer":"NllbTokenizer","text":true}
nomic_bert {"tokenizer":"BertTokenizer","text":true}
nougat {"tokenizer":"NougatTokenizer","text":true,"image":true}
nvfp4 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
nystromformer {"tokenizer":"TokenizersBackend","text":true}
olmo {"tokenizer":"GPTNeoXTokenizer","text":true}
olmo2 {"tokenizer":"TokenizersBackend","text":true}
olmo3 {"tokenizer":"TokenizersBackend","text":true}
olmo_hybrid {"tokenizer":"TokenizersBackend","text":true}
olmoe {"tokenizer":"GPTNeoXTokenizer","text":true}
omdet-turbo {"tokenizer":"CLIPTokenizer","text":true,"image":true}
oneformer {"tokenizer":"CLIPTokenizer","text":true,"image":true}
openai-gpt {"tokenizer":"OpenAIGPTTokenizer","text":true}
opencua {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
openvla {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
opt {"tokenizer":"GPT2Tokenizer","text":true}
ovis2 {"tokenizer":"Qwen2Tokenizer","text":true,"image":true}
owlv2 {"tokenizer":"CLIPTokenizer","text":true,"image":true}
owlvit {"tokenizer":"CLIPTokenizer","text":true,"image":true}
paddleocr_vl {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"image":true}
paligemma {"image":true}
parakeet_ctc {"tokenizer":"ParakeetTokenizer","text":true,"audio":true}
parakeet_encoder {"audio":true}
parakeet_rnnt {"tokenizer":"ParakeetTokenizer","text":true,"audio":true}
parakeet_tdt {"tokenizer":"ParakeetTokenizer","text":true,"audio":true}
pe_audio {"audio":true}
pe_audio_video {"audio":true}
pegasus {"tokenizer":"PegasusTokenizer","text":true}
pegasus_x {"tokenizer":"TokenizersBackend","text":true}
perceiver {"tokenizer":"PerceiverTokenizer","text":true,"image":true}
perception_lm {"image":true}
persimmon {"tokenizer":"TokenizersBackend","text":true}
phi {"tokenizer":"GPT2Tokenizer","text":true}
phi3 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
phi3_v {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
phi4_multimodal {"text":true,"image":true,"audio":true}
phimoe {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
phobert {"tokenizer":"PhobertTokenizer","text":true}
pi0 {"image":true}
pix2struct {"tokenizer":"TokenizersBackend","text":true,"image":true}
pixio {"image":true}
pixtral {"tokenizer":"TokenizersBackend","text":true,"image":true}
plbart {"tokenizer":"PLBartTokenizer","text":true}
poolformer {"image":true}
pop2piano {"audio":true}
pp_chart2table {"image":true}
pp_doclayout_v2 {"image":true}
pp_doclayout_v3 {"image":true}
pp_formulanet {"tokenizer":"NougatTokenizer","text":true,"image":true}
pp_lcnet {"image":true}
pp_ocrv5_mobile_det {"image":true}
pp_ocrv5_mobile_rec {"image":true}
pp_ocrv5_server_det {"image":true}
pp_ocrv5_server_rec {"image":true}
pp_ocrv6_medium_det {"image":true}
pp_ocrv6_small_det {"image":true}
pp_ocrv6_small_rec {"image":true}
pp_ocrv6_tiny_rec {"image":true}
prompt_depth_anything {"image":true}
prophetnet {"tokenizer":"ProphetNetTokenizer","text":true}
pvt {"image":true}
pvt_v2 {"image":true}
qdqbert {"tokenizer":"BertTokenizer","text":true}
qianfan_ocr {"tokenizer":"Qwen2Tokenizer","text":true,"image":true}
qwen2 {"tokenizer":"Qwen2Tokenizer","isForced":true,"text":true}
qwen2_5_omni {"tokenizer":"Qwen2Tokenizer","text":true,"image":true,"audio":true}
qwen2_5_vl {"tokenizer":"Qwen2Tokenizer","text":true,"image":true}
qwen2_audio {"tokenizer":"Qwen2Tokenizer","text":true,"audio":true}
qwen2_moe {"tokenizer":"Qwen2Tokenizer","text":true}
qwen2_vl {"tokenizer":"Qwen2Tokenizer","text":true,"image":true}
qwen3 {"tokenizer":"Qwen2Tokenizer","text":true}
qwen3_5 {"tokenizer":"Qwen3_5Tokenizer","text":true,"image":true}
qwen3_5_moe {"tokenizer":"Qwen3_5Tokenizer","text":true,"image":true}
qwen3_5_moe_text {"text":true}
qwen3_5_text {"tokenizer":"Qwen3_5Tokenizer","text":true}
qwen3_asr {"tokenizer":"Qwen2Tokenizer","text":true,"audio":true}
qwen3_moe {"tokenizer":"Qwen2Tokenizer","text":true}
qwen3_next {"tokenizer":"Qwen2Tokenizer","text":true}
qwen3_omni_moe {"tokenizer":"Qwen2Tokenizer","text":true,"image":true,"audio":true}
qwen3_vl {"tokenizer":"Qwen2Tokenizer","text":true,"image":true}
qwen3_vl_moe {"tokenizer":"Qwen2Tokenizer","text":true}
qwen4_exp {"tokenizer":"Qwen3_5Tokenizer","text":true,"image":true}
qwen4_exp_text {"text":true}
rag {"tokenizer":"RagTokenizer","text":true}
realm {"tokenizer":"BertTokenizer","text":true}
recurrent_gemma {"tokenizer":"GemmaTokenizer","text":true}
reformer {"tokenizer":"ReformerTokenizer","text":true}
regnet {"image":true}
rembert {"tokenizer":"RemBertTokenizer","text":true}
resnet {"image":true}
retribert {"tokenizer":"BertTokenizer","text":true}
rf_detr {"image":true}
roberta {"tokenizer":"RobertaTokenizer","text":true}
roberta-prelayernorm {"tokenizer":"RobertaTokenizer","text":true}
roc_bert {"tokenizer":"RoCBertTokenizer","text":true}
roformer {"tokenizer":"RoFormerTokenizer","text":true}
rt_detr {"image":true}
rwkv {"tokenizer":"GPTNeoXTokenizer","text":true}
sam {"image":true}
sam2 {"image":true}
sam2_video {"image":true}
sam3 {"tokenizer":"CLIPTokenizer","text":true,"image":true}
sam3_lite_text {"image":true}
sam3_tracker {"image":true}
sam3_tracker_video {"image":true}
sam3_video {"tokenizer":"CLIPTokenizer","text":true,"image":true}
sam_hq {"image":true}
sapiens2 {"image":true}
seamless_m4t {"tokenizer":"SeamlessM4TTokenizer","text":true,"audio":true}
seamless_m4t_v2 {"tokenizer":"SeamlessM4TTokenizer","text":true,"audio":true}
seed_oss {"text":true}
segformer {"image":true}
seggpt {"image":true}
sew {"audio":true}
sew-d {"audio":true}
shieldgemma2 {"tokenizer":"GemmaTokenizer","text":true,"image":true}
siglip {"tokenizer":"SiglipTokenizer","text":true,"image":true}
siglip2 {"tokenizer":"Siglip2Tokenizer","text":true,"image":true}
slanet {"image":true}
slanext {"image":true}
smollm3 {"text":true}
smolvlm {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"image":true}
solar_open {"text":true}
speech_to_text {"tokenizer":"Speech2TextTokenizer","text":true,"audio":true}
speecht5 {"tokenizer":"SpeechT5Tokenizer","text":true,"audio":true}
splinter {"tokenizer":"SplinterTokenizer","text":true}
squeezebert {"tokenizer":"BertTokenizer","text":true}
stablelm {"tokenizer":"TokenizersBackend","text":true}
starcoder2 {"tokenizer":"GPT2Tokenizer","text":true}
step3_vl {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
step3p5 {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
step3p7 {"image":true}
superglue {"image":true}
superpoint {"image":true}
swiftformer {"image":true}
swin {"image":true}
swin2sr {"image":true}
swinv2 {"image":true}
switch_transformers {"tokenizer":"T5Tokenizer","text":true}
t5 {"tokenizer":"T5Tokenizer","text":true}
t5gemma {"tokenizer":"GemmaTokenizer","text":true}
t5gemma2 {"image":true}
t5gemma2_encoder {"image":true}
table-transformer {"image":true}
tapas {"tokenizer":"TapasTokenizer","text":true}
textnet {"image":true}
timesformer {"image":true}
tipsv2 {"tokenizer":"Tipsv2Tokenizer","text":true,"image":true}
tipsv2_dpt {"image":true}
trocr {"tokenizer":"XLMRobertaTokenizer","text":true,"image":true}
tvp {"tokenizer":"BertTokenizer","text":true,"image":true}
udop {"tokenizer":"UdopTokenizer","text":true,"image":true}
umt5 {"tokenizer":"TokenizersBackend","text":true}
unispeech {"tokenizer":"Wav2Vec2CTCTokenizer","text":true,"audio":true}
unispeech-sat {"tokenizer":"Wav2Vec2CTCTokenizer","text":true,"audio":true}
univnet {"audio":true}
upernet {"image":true}
uvdoc {"image":true}
vaultgemma {"text":true}
vibevoice {"tokenizer":"Qwen2Tokenizer","text":true,"audio":true}
vibevoice_acoustic_tokenizer {"audio":true}
vibevoice_asr {"audio":true}
video_llama_3 {"image":true}
video_llava {"image":true}
videomae {"image":true}
videoprism {"tokenizer":"VideoPrismTokenizer","text":true}
vilt {"tokenizer":"BertTokenizer","text":true,"image":true}
vipllava {"tokenizer":"TokenizersBackend","isForced":true,"text":true,"image":true}
vision-encoder-decoder {"tokenizer":"TokenizersBackend","isForced":true,"text":true}
visual_bert {"tokenizer":"BertTokenizer","text":true}
vit {"image":true}
vit_mae {"image":true}
vit_msn {"image":true}
vitmatte {"image":true}
vitpose {"image":true}
vits {"tokenizer":"VitsTokenizer","text":true}
vivit {"image":true}
voxtral {"tokenizer":"TokenizersBackend","text":true,"audio":true}
voxtral_realtime {"tokenizer":"TokenizersBackend","text":true,"audio":true}
wav2vec2 {"tokenizer":"Wav2Vec2CTCTokenizer","text":true,"audio":true}
wav2vec2-bert {"tokenizer":"Wav2Vec2CTCTokenizer","text":true,"audio":true}
wav2vec2-conformer {"tokenizer":"Wav2Vec2CTCTokenizer","text":true,"audio":true}
wav2vec2_phoneme {"tokenizer":"Wav2Vec2PhonemeCTCTokenizer","text":true}
wavlm {"audio":true}
whisper {"tokenizer":"WhisperTokenizer","text":true,"audio":true}
xclip {"tokenizer":"CLIPTokenizer","text":true,"image":true}
xcodec {"audio":true}
xcodec2 {"audio":true}
xglm {"tokenizer":"XGLMTokenizer","text":true}
xlm {"tokenizer":"XLMTokenizer","text":true}
xlm-roberta {"tokenizer":"XLMRobertaTokenizer","text":true}
xlm-roberta-xl {"tokenizer":"TokenizersBackend","text":true}
xlnet {"tokenizer":"XLNetTokenizer","text":true}
xlstm {"tokenizer":"GPTNeoXTokenizer","text":true}
xmod {"tokenizer":"XLMRobertaTokenizer","text":true}
yolos {"image":true}
yoso {"tokenizer":"AlbertTokenizer","text":true}
youtu {"text":true}
zamba {"text":true}
zamba2 {"text":true}
zaya {"tokenizer":"GemmaTokenizer","text":true}
zoedepth {"image":true}
`;
