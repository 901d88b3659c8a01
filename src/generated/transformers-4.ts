// Written by `npm run libraries` from transformers 4.57.6.

/** Tokenizers, processors and feature extractors. */
export const CLASSES_4 = `
ASTFeatureExtractor
AlbertTokenizer
AlignProcessor
AltCLIPProcessor
AriaImageProcessor
AriaProcessor
AyaVisionProcessor
BarkProcessor
BartTokenizer
BarthezTokenizer
BartphoTokenizer
BaseImageProcessor
BaseVideoProcessor
BasicTokenizer
BeitFeatureExtractor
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
BloomTokenizer
BridgeTowerImageProcessor
BridgeTowerProcessor
BrosProcessor
ByT5Tokenizer
CLIPFeatureExtractor
CLIPImageProcessor
CLIPProcessor
CLIPSegProcessor
CLIPTokenizer
CTRLTokenizer
CamembertTokenizer
CanineTokenizer
ChameleonImageProcessor
ChameleonProcessor
CharacterTokenizer
ChineseCLIPFeatureExtractor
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
CohereTokenizer
ColPaliProcessor
ColQwen2Processor
ConditionalDetrFeatureExtractor
ConditionalDetrImageProcessor
ConvBertTokenizer
ConvNextFeatureExtractor
ConvNextImageProcessor
CpmAntTokenizer
CpmTokenizer
CsmProcessor
DINOv3ViTImageProcessor
DPRContextEncoderTokenizer
DPRQuestionEncoderTokenizer
DPRReaderTokenizer
DPTFeatureExtractor
DPTImageProcessor
DacFeatureExtractor
DataProcessor
DebertaTokenizer
DebertaV2Tokenizer
DeepseekVLHybridImageProcessor
DeepseekVLHybridProcessor
DeepseekVLImageProcessor
DeepseekVLProcessor
DeformableDetrFeatureExtractor
DeformableDetrImageProcessor
DeiTFeatureExtractor
DeiTImageProcessor
DepthProImageProcessor
DetaImageProcessor
DetrFeatureExtractor
DetrImageProcessor
DiaFeatureExtractor
DiaProcessor
DiaTokenizer
DistilBertTokenizer
DonutFeatureExtractor
DonutImageProcessor
DonutProcessor
EfficientFormerImageProcessor
EfficientLoFTRImageProcessor
EfficientNetImageProcessor
ElectraTokenizer
Emu3ImageProcessor
Emu3Processor
EncodecFeatureExtractor
EomtImageProcessor
ErnieMTokenizer
EsmTokenizer
EvollaProcessor
FNetTokenizer
FSMTTokenizer
FastSpeech2ConformerTokenizer
FlaubertTokenizer
FlavaFeatureExtractor
FlavaImageProcessor
FlavaProcessor
Florence2Processor
FunnelTokenizer
FuyuImageProcessor
FuyuProcessor
GLPNFeatureExtractor
GLPNImageProcessor
GPT2Tokenizer
GPTNeoXJapaneseTokenizer
GPTNeoXTokenizer
GPTSanJapaneseTokenizer
GPTSw3Tokenizer
Gemma3ImageProcessor
Gemma3Processor
Gemma3nAudioFeatureExtractor
Gemma3nProcessor
GemmaTokenizer
GitProcessor
Glm4vImageProcessor
Glm4vProcessor
Glm4vVideoProcessor
GotOcr2ImageProcessor
GotOcr2Processor
GraniteSpeechFeatureExtractor
GraniteSpeechProcessor
GroundingDinoImageProcessor
GroundingDinoProcessor
HerbertTokenizer
Idefics2ImageProcessor
Idefics2Processor
Idefics3ImageProcessor
Idefics3Processor
IdeficsImageProcessor
IdeficsProcessor
ImageGPTFeatureExtractor
ImageGPTImageProcessor
InstructBlipProcessor
InstructBlipVideoImageProcessor
InstructBlipVideoProcessor
InstructBlipVideoVideoProcessor
InternVLProcessor
InternVLVideoProcessor
JanusImageProcessor
JanusProcessor
JukeboxTokenizer
Kosmos2Processor
Kosmos2_5ImageProcessor
Kosmos2_5Processor
KyutaiSpeechToTextFeatureExtractor
KyutaiSpeechToTextProcessor
LEDTokenizer
LayoutLMTokenizer
LayoutLMv2FeatureExtractor
LayoutLMv2ImageProcessor
LayoutLMv2Processor
LayoutLMv2Tokenizer
LayoutLMv3FeatureExtractor
LayoutLMv3ImageProcessor
LayoutLMv3Processor
LayoutLMv3Tokenizer
LayoutXLMProcessor
LayoutXLMTokenizer
LevitFeatureExtractor
LevitImageProcessor
Lfm2VlImageProcessor
Lfm2VlProcessor
LightGlueImageProcessor
Llama4ImageProcessor
Llama4Processor
LlamaTokenizer
LlavaImageProcessor
LlavaNextImageProcessor
LlavaNextProcessor
LlavaNextVideoImageProcessor
LlavaNextVideoProcessor
LlavaNextVideoVideoProcessor
LlavaOnevisionImageProcessor
LlavaOnevisionProcessor
LlavaOnevisionVideoProcessor
LlavaProcessor
LongformerTokenizer
LukeTokenizer
LxmertTokenizer
M2M100Tokenizer
MBart50Tokenizer
MBartTokenizer
MCTCTFeatureExtractor
MCTCTProcessor
MLukeTokenizer
MPNetTokenizer
MT5Tokenizer
MarianTokenizer
MarkupLMFeatureExtractor
MarkupLMProcessor
MarkupLMTokenizer
Mask2FormerImageProcessor
MaskFormerFeatureExtractor
MaskFormerImageProcessor
MecabTokenizer
MgpstrProcessor
MgpstrTokenizer
MistralCommonTokenizer
MllamaImageProcessor
MllamaProcessor
MobileBertTokenizer
MobileNetV1FeatureExtractor
MobileNetV1ImageProcessor
MobileNetV2FeatureExtractor
MobileNetV2ImageProcessor
MobileViTFeatureExtractor
MobileViTImageProcessor
MusicgenMelodyFeatureExtractor
MusicgenMelodyProcessor
MusicgenProcessor
MvpTokenizer
MyT5Tokenizer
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
OwlViTFeatureExtractor
OwlViTImageProcessor
OwlViTProcessor
Owlv2ImageProcessor
Owlv2Processor
PLBartTokenizer
PaliGemmaProcessor
ParakeetFeatureExtractor
ParakeetProcessor
ParakeetTokenizer
PegasusTokenizer
PerceiverFeatureExtractor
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
PoolFormerFeatureExtractor
PoolFormerImageProcessor
Pop2PianoFeatureExtractor
Pop2PianoProcessor
Pop2PianoTokenizer
PreTrainedTokenizer
PromptDepthAnythingImageProcessor
ProphetNetTokenizer
PvtImageProcessor
Qwen2AudioProcessor
Qwen2Tokenizer
Qwen2VLImageProcessor
Qwen2VLProcessor
Qwen2VLVideoProcessor
Qwen2_5OmniProcessor
Qwen2_5_VLProcessor
Qwen3OmniMoeProcessor
Qwen3VLProcessor
Qwen3VLVideoProcessor
RTDetrImageProcessor
RagTokenizer
RealmTokenizer
ReformerTokenizer
RemBertTokenizer
RetriBertTokenizer
RoCBertTokenizer
RoFormerTokenizer
RobertaTokenizer
Sam2ImageProcessor
Sam2Processor
Sam2VideoProcessor
Sam2VideoVideoProcessor
SamHQProcessor
SamImageProcessor
SamProcessor
SeamlessM4TFeatureExtractor
SeamlessM4TProcessor
SeamlessM4TTokenizer
SegGptImageProcessor
SegformerFeatureExtractor
SegformerImageProcessor
SequenceFeatureExtractor
ShieldGemma2Processor
Siglip2ImageProcessor
Siglip2Processor
SiglipImageProcessor
SiglipProcessor
SiglipTokenizer
SingleSentenceClassificationProcessor
SmolVLMImageProcessor
SmolVLMProcessor
SmolVLMVideoProcessor
Speech2Text2Processor
Speech2Text2Tokenizer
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
SuperGlueImageProcessor
SuperPointImageProcessor
Swin2SRImageProcessor
T5Tokenizer
TFBertTokenizer
TFGPT2Tokenizer
TapasTokenizer
TapexTokenizer
TextNetImageProcessor
TimmWrapperImageProcessor
TrOCRProcessor
TransfoXLTokenizer
TvltFeatureExtractor
TvltImageProcessor
TvltProcessor
TvpImageProcessor
TvpProcessor
UdopProcessor
UdopTokenizer
UnivNetFeatureExtractor
VJEPA2VideoProcessor
ViTFeatureExtractor
ViTHybridImageProcessor
ViTImageProcessor
VideoLlavaImageProcessor
VideoLlavaProcessor
VideoLlavaVideoProcessor
VideoMAEFeatureExtractor
VideoMAEImageProcessor
ViltFeatureExtractor
ViltImageProcessor
ViltProcessor
VisionTextDualEncoderProcessor
VitMatteImageProcessor
VitPoseImageProcessor
VitsTokenizer
VivitImageProcessor
VoxtralProcessor
Wav2Vec2BertProcessor
Wav2Vec2CTCTokenizer
Wav2Vec2FeatureExtractor
Wav2Vec2PhonemeCTCTokenizer
Wav2Vec2Processor
Wav2Vec2Tokenizer
WhisperFeatureExtractor
WhisperProcessor
WhisperTokenizer
WordpieceTokenizer
XCLIPProcessor
XGLMTokenizer
XLMProphetNetTokenizer
XLMRobertaTokenizer
XLMTokenizer
XLNetTokenizer
YolosFeatureExtractor
YolosImageProcessor
ZoeDepthImageProcessor
`;

/** By model type, its `TypeIn4`. */
export const TYPES_4 = `
aimv2
aimv2_vision_model
albert
align
altclip {"prefix":"altclip","foreign":["text_model.roberta.encoder.layers.*.output.dense.weight","vision_model.encoder.layer.*.self_attn.v_proj.weight"]}
apertus {"defaults":{"rope_theta":12000000,"rope_scaling":{"rope_type":"llama3","factor":8,"original_max_position_embeddings":8192,"low_freq_factor":1,"high_freq_factor":4}},"isUntied":true}
arcee {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
aria {"anyTypeIn":["vision_config"]}
aria_text {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
audio-spectrogram-transformer {"prefix":"audio_spectrogram_transformer","foreign":["layers.*.mlp.fc2.weight"]}
autoformer
aya_vision {"anyTypeIn":["text_config","vision_config"]}
bamba {"defaults":{"rope_theta":10000,"rope_scaling":null,"partial_rotary_factor":0.5},"isUntied":true}
bark {"anyTypeIn":["codec_config"]}
bart
beit
bert
bert-generation
big_bird
bigbird_pegasus
biogpt
bit
bitnet {"defaults":{"rope_theta":500000},"isUntied":true}
blenderbot
blenderbot-small
blip
blip-2 {"anyTypeIn":["text_config"]}
blip_2_qformer
bloom
blt {"defaults":{"rope_theta":500000,"rope_scaling":null},"isUntied":true}
bridgetower {"isUntied":true}
bros
camembert
canine
chameleon {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
chinese_clip
chinese_clip_vision_model {"prefix":"chinese_clip","foreign":["embeddings.position_embedding.weight","encoder.layers.*.self_attn.v_proj.weight","post_layernorm.weight","pre_layrnorm.weight"]}
clap
clip
clip_text_model {"prefix":"clip","foreign":["embeddings.token_embedding.weight","encoder.layers.*.self_attn.v_proj.weight","final_layer_norm.weight"]}
clip_vision_model {"prefix":"clip","foreign":["embeddings.position_embedding.weight","encoder.layers.*.self_attn.v_proj.weight","post_layernorm.weight","pre_layrnorm.weight"]}
clipseg
clvp
code_llama {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
codegen {"isUntied":true}
cohere {"defaults":{"rope_theta":10000,"rope_scaling":null}}
cohere2 {"defaults":{"rope_theta":10000,"rope_scaling":null}}
cohere2_vision {"anyTypeIn":["text_config","vision_config"],"foreign":["model.vision_tower.embeddings.position_embedding.weight","model.vision_tower.encoder.layers.*.self_attn.v_proj.weight","model.vision_tower.head.probe","model.vision_tower.post_layernorm.weight"]}
colpali {"anyTypeIn":["text_config"]}
colqwen2
conditional_detr
convbert
convnext
convnextv2
cpmant
csm {"defaults":{"rope_theta":500000,"rope_scaling":null},"isUntied":true,"anyTypeIn":["codec_config"]}
ctrl
cvt
d_fine {"prefix":"d_fine","foreign":["decoder.layers.*.mlp.layers.*.weight","decoder.layers.*.self_attn.o_proj.weight","encoder.aifi.*.layers.*.self_attn_layer_norm.weight"]}
dab-detr
dac
data2vec-audio
data2vec-text
data2vec-vision
dbrx {"isUntied":true}
deberta
deberta-v2
decision_transformer
deepseek_v2 {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.experts.down_proj","layers.*.mlp.experts.gate_up_proj"]}
deepseek_v3 {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.experts.down_proj","layers.*.mlp.experts.gate_up_proj"]}
deepseek_vl {"anyTypeIn":["text_config","vision_config"],"prefix":"model","foreign":["vision_model.embeddings.position_embedding.weight","vision_model.encoder.layers.*.self_attn.v_proj.weight","vision_model.head.probe","vision_model.post_layernorm.weight"]}
deepseek_vl_hybrid {"anyTypeIn":["text_config","vision_config","high_res_vision_config"],"prefix":"model","foreign":["vision_model.embeddings.position_embedding.weight","vision_model.encoder.layers.*.self_attn.v_proj.weight","vision_model.head.probe","vision_model.post_layernorm.weight"]}
deformable_detr
deit {"prefix":"deit","foreign":["layers.*.mlp.fc2.weight"]}
depth_anything
depth_pro {"anyTypeIn":["image_model_config","patch_model_config","fov_model_config"]}
deta
detr
dia
diffllama {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
dinat
dinov2
dinov2_with_registers
dinov3_convnext {"prefix":"dinov3_convnext","foreign":["model.stages.*.layers.*.pointwise_conv2.weight"]}
dinov3_vit {"defaults":{"rope_theta":100}}
distilbert
doge {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
donut-swin
dots1 {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
dpr
dpt
edgetam {"anyTypeIn":["vision_config"]}
edgetam_video {"anyTypeIn":["vision_config"]}
edgetam_vision_model {"anyTypeIn":["backbone_config"]}
efficientformer
efficientloftr {"defaults":{"rope_theta":10000,"rope_scaling":{"rope_type":"default"},"partial_rotary_factor":4}}
efficientnet
electra
emu3
encodec
encoder-decoder {"anyTypeIn":["encoder","decoder"]}
eomt
ernie
ernie4_5 {"defaults":{"rope_theta":500000,"rope_scaling":null}}
ernie4_5_moe {"defaults":{"rope_theta":500000,"rope_scaling":null},"prefix":"model","foreign":["layers.*.mlp.experts.down_proj","layers.*.mlp.experts.gate_up_proj","layers.*.mlp.gate.moe_statics.e_score_correction_bias"]}
ernie_m
esm
evolla {"defaults":{"rope_theta":500000,"rope_scaling":null},"isUntied":true}
exaone4 {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
falcon {"defaults":{"rope_theta":10000,"rope_scaling":null}}
falcon_h1 {"defaults":{"rope_theta":100000,"rope_scaling":null},"isUntied":true}
falcon_mamba
fastspeech2_conformer
fastspeech2_conformer_with_hifigan
flaubert
flava
flex_olmo {"defaults":{"rope_theta":500000,"rope_scaling":null},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.experts.down_proj","layers.*.mlp.experts.gate_up_proj"]}
florence2 {"anyTypeIn":["text_config"]}
fnet
focalnet
fsmt {"isUntied":true}
funnel
fuyu {"defaults":{"rope_theta":25000,"rope_scaling":null,"partial_rotary_factor":0.5},"isUntied":true,"anyTypeIn":["text_config"]}
gemma {"defaults":{"rope_theta":10000}}
gemma2 {"defaults":{"rope_theta":10000}}
gemma3 {"foreign":["model.vision_tower.embeddings.position_embedding.weight","model.vision_tower.encoder.layers.*.self_attn.v_proj.weight","model.vision_tower.head.probe","model.vision_tower.post_layernorm.weight","vision_tower.embeddings.position_embedding.weight","vision_tower.encoder.layers.*.self_attn.v_proj.weight","vision_tower.head.probe","vision_tower.post_layernorm.weight"]}
gemma3_text {"defaults":{"rope_theta":1000000,"rope_local_base_freq":10000,"rope_scaling":null}}
gemma3n
gemma3n_audio
gemma3n_text {"defaults":{"rope_theta":1000000,"rope_local_base_freq":10000,"rope_scaling":null}}
gemma3n_vision
git {"isUntied":true}
glm {"defaults":{"rope_theta":10000,"partial_rotary_factor":0.5},"isUntied":true}
glm4 {"defaults":{"rope_theta":10000,"partial_rotary_factor":0.5},"isUntied":true}
glm4_moe {"defaults":{"rope_theta":10000,"rope_scaling":null,"partial_rotary_factor":0.5},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.experts.down_proj","layers.*.mlp.experts.gate_up_proj"]}
glm4v
glm4v_moe {"foreign":["model.language_model.layers.*.mlp.experts.down_proj","model.language_model.layers.*.mlp.experts.gate_up_proj"]}
glm4v_moe_text {"defaults":{"rope_theta":10000,"rope_scaling":null,"partial_rotary_factor":0.5},"isUntied":true,"foreign":["layers.*.mlp.experts.down_proj","layers.*.mlp.experts.gate_up_proj"]}
glm4v_text {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
glpn
got_ocr2 {"anyTypeIn":["text_config"]}
gpt-sw3
gpt2
gpt_bigcode
gpt_neo
gpt_neox {"defaults":{"rope_theta":10000,"rotary_emb_base":10000,"rope_scaling":null,"partial_rotary_factor":0.25,"rotary_pct":0.25},"isUntied":true,"prefix":"gpt_neox","foreign":["lm_head.weight"]}
gpt_neox_japanese {"defaults":{"rope_theta":10000,"rotary_emb_base":10000,"rope_scaling":null,"partial_rotary_factor":1,"rotary_pct":1}}
gpt_oss {"defaults":{"rope_theta":150000,"rope_scaling":{"rope_type":"yarn","factor":32,"beta_fast":32,"beta_slow":1,"truncate":false,"original_max_position_embeddings":4096}},"isUntied":true}
gptj {"isUntied":true}
gptsan-japanese
granite {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
granite_speech {"anyTypeIn":["text_config","projector_config"],"foreign":["language_model.model.model.norm.weight","model.projector.query"]}
granitemoe {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true,"prefix":"model","foreign":["layers.*.block_sparse_moe.experts.gate_up_proj","layers.*.block_sparse_moe.router.weight"]}
granitemoehybrid {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
granitemoeshared {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true,"prefix":"model","foreign":["layers.*.block_sparse_moe.experts.gate_up_proj","layers.*.block_sparse_moe.router.weight"]}
granitevision {"isUntied":true,"anyTypeIn":["text_config","vision_config"]}
graphormer
grounding-dino {"prefix":"model","foreign":["backbone.conv_encoder.model.swin.layernorm.weight"]}
groupvit
helium {"defaults":{"rope_theta":100000},"isUntied":true}
hgnet_v2
hiera
hubert
hunyuan_v1_dense {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
hunyuan_v1_moe {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
ibert
idefics {"isUntied":true}
idefics2 {"isUntied":true,"anyTypeIn":["text_config"]}
idefics3 {"isUntied":true,"anyTypeIn":["text_config"]}
idefics3_vision
ijepa {"prefix":"ijepa","foreign":["layers.*.mlp.fc2.weight"]}
imagegpt {"isUntied":true}
informer
instructblip {"anyTypeIn":["text_config"]}
instructblipvideo {"anyTypeIn":["text_config"]}
internvl {"anyTypeIn":["text_config"]}
internvl_vision
jamba {"isUntied":true,"prefix":"model","foreign":["layers.*.feed_forward.experts.down_proj","layers.*.feed_forward.experts.gate_up_proj"]}
janus {"anyTypeIn":["text_config"]}
jetmoe {"defaults":{"rope_theta":10000}}
jukebox
kosmos-2
kosmos-2.5
kyutai_speech_to_text {"defaults":{"rope_theta":100000},"isUntied":true,"anyTypeIn":["codec_config"]}
layoutlm
layoutlmv2
layoutlmv3
led
levit
lfm2 {"defaults":{"rope_theta":1000000}}
lfm2_vl {"anyTypeIn":["text_config","vision_config"],"foreign":["model.vision_tower.embeddings.position_embedding.weight","model.vision_tower.encoder.layers.*.self_attn.v_proj.weight","model.vision_tower.head.probe","model.vision_tower.post_layernorm.weight"]}
lightglue {"anyTypeIn":["keypoint_detector_config"]}
lilt
llama {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
llama4 {"isUntied":true}
llama4_text {"defaults":{"rope_theta":500000,"rope_scaling":null},"isUntied":true}
llava {"anyTypeIn":["text_config","vision_config"],"foreign":["model.vision_tower.embeddings.position_embedding.weight","model.vision_tower.encoder.layers.*.self_attn.v_proj.weight","model.vision_tower.post_layernorm.weight","model.vision_tower.pre_layrnorm.weight","vision_tower.embeddings.position_embedding.weight","vision_tower.encoder.layers.*.self_attn.v_proj.weight","vision_tower.post_layernorm.weight","vision_tower.pre_layrnorm.weight"]}
llava_next {"isUntied":true,"anyTypeIn":["text_config","vision_config"],"foreign":["model.vision_tower.embeddings.position_embedding.weight","model.vision_tower.encoder.layers.*.self_attn.v_proj.weight","model.vision_tower.post_layernorm.weight","model.vision_tower.pre_layrnorm.weight","vision_tower.embeddings.position_embedding.weight","vision_tower.encoder.layers.*.self_attn.v_proj.weight","vision_tower.post_layernorm.weight","vision_tower.pre_layrnorm.weight"]}
llava_next_video {"isUntied":true,"anyTypeIn":["text_config","vision_config"],"foreign":["model.vision_tower.embeddings.position_embedding.weight","model.vision_tower.encoder.layers.*.self_attn.v_proj.weight","model.vision_tower.post_layernorm.weight","model.vision_tower.pre_layrnorm.weight","vision_tower.embeddings.position_embedding.weight","vision_tower.encoder.layers.*.self_attn.v_proj.weight","vision_tower.post_layernorm.weight","vision_tower.pre_layrnorm.weight"]}
llava_onevision {"isUntied":true,"anyTypeIn":["text_config","vision_config"],"foreign":["model.vision_tower.embeddings.position_embedding.weight","model.vision_tower.encoder.layers.*.self_attn.v_proj.weight","model.vision_tower.post_layernorm.weight","vision_tower.embeddings.position_embedding.weight","vision_tower.encoder.layers.*.self_attn.v_proj.weight","vision_tower.post_layernorm.weight"]}
longcat_flash {"defaults":{"rope_theta":10000000,"rope_scaling":null},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.experts.down_proj","layers.*.mlp.experts.gate_up_proj"]}
longformer
longt5
luke
lxmert
m2m_100
mamba
mamba2 {"isUntied":true}
marian
markuplm
mask2former {"prefix":"model","foreign":["pixel_level_module.encoder.swin.layernorm.weight"]}
maskformer
maskformer-swin
mbart
mctct
mega
megatron-bert
metaclip_2
mgp-str
mimi {"defaults":{"rope_theta":10000}}
minimax {"defaults":{"rope_theta":1000000},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.gate.weight"]}
ministral {"defaults":{"rope_theta":10000},"isUntied":true}
mistral {"defaults":{"rope_theta":10000},"isUntied":true}
mistral3 {"anyTypeIn":["text_config","vision_config"]}
mixtral {"defaults":{"rope_theta":1000000},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.gate.weight"]}
mlcd {"prefix":"mlcd","foreign":["class_pos_emb","embeddings.patch_embedding.weight","encoder.layers.*.self_attn.v_proj.weight","post_layernorm.weight","pre_layrnorm.weight"]}
mllama
mm-grounding-dino {"prefix":"model","foreign":["backbone.conv_encoder.model.swin.layernorm.weight"]}
mobilebert
mobilenet_v1
mobilenet_v2
mobilevit
mobilevitv2
modernbert {"defaults":{"global_rope_theta":160000,"local_rope_theta":10000}}
modernbert-decoder {"defaults":{"global_rope_theta":160000,"local_rope_theta":160000}}
moonshine {"defaults":{"rope_theta":10000,"rope_scaling":null,"partial_rotary_factor":0.9}}
moshi {"defaults":{"rope_theta":10000},"isUntied":true,"anyTypeIn":["audio_encoder_config"]}
mpnet
mpt
mra
mt5 {"isUntied":true}
musicgen {"anyTypeIn":["text_encoder","audio_encoder"]}
musicgen_melody {"anyTypeIn":["text_encoder","audio_encoder"]}
mvp
nat
nemotron {"defaults":{"rope_theta":10000,"partial_rotary_factor":0.5},"isUntied":true}
nezha
nllb-moe
nougat {"anyTypeIn":["encoder","decoder"]}
nystromformer
olmo {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
olmo2 {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
olmo3 {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
olmoe {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.experts.down_proj","layers.*.mlp.experts.gate_up_proj"]}
omdet-turbo
oneformer {"prefix":"model","foreign":["pixel_level_module.encoder.swin.layernorm.weight"]}
open-llama {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
openai-gpt
opt
ovis2
owlv2
owlvit
paligemma {"anyTypeIn":["text_config","vision_config"],"foreign":["model.vision_tower.embeddings.position_embedding.weight","model.vision_tower.encoder.layers.*.self_attn.v_proj.weight","model.vision_tower.post_layernorm.weight","vision_tower.embeddings.position_embedding.weight","vision_tower.encoder.layers.*.self_attn.v_proj.weight","vision_tower.post_layernorm.weight"]}
parakeet_ctc
parakeet_encoder
patchtsmixer
patchtst
pegasus
pegasus_x
perceiver
perception_encoder
perception_lm {"anyTypeIn":["text_config"]}
persimmon {"defaults":{"rope_theta":25000,"rope_scaling":null,"partial_rotary_factor":0.5},"isUntied":true}
phi {"defaults":{"rope_theta":10000,"rope_scaling":null,"partial_rotary_factor":0.5},"isUntied":true}
phi3 {"defaults":{"rope_theta":10000,"rope_scaling":null,"partial_rotary_factor":1},"isUntied":true}
phi4_multimodal {"defaults":{"rope_theta":10000,"rope_scaling":null,"partial_rotary_factor":1},"isUntied":true}
phimoe {"defaults":{"rope_theta":1000000,"rope_scaling":null},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.router.weight"]}
pix2struct {"isUntied":true}
pixtral {"defaults":{"rope_theta":10000}}
plbart
poolformer
pop2piano
prompt_depth_anything
prophetnet
pvt
pvt_v2
qdqbert
qwen2 {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
qwen2_5_omni
qwen2_5_vl
qwen2_5_vl_text {"defaults":{"rope_theta":1000000,"rope_scaling":null},"isUntied":true}
qwen2_audio {"anyTypeIn":["text_config","audio_config"],"prefix":"model","foreign":["language_model.model.model.norm.weight","lm_head.weight","multi_modal_projector.linear.weight"]}
qwen2_audio_encoder
qwen2_moe {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.experts.down_proj","layers.*.mlp.experts.gate_up_proj"]}
qwen2_vl
qwen2_vl_text {"defaults":{"rope_theta":1000000,"rope_scaling":null},"isUntied":true}
qwen3 {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
qwen3_moe {"defaults":{"rope_theta":10000,"rope_scaling":null,"num_experts":128},"renamed":{"num_local_experts":"num_experts"},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.experts.down_proj","layers.*.mlp.experts.gate_up_proj"]}
qwen3_next {"defaults":{"rope_theta":10000,"rope_scaling":null,"partial_rotary_factor":0.25},"isUntied":true,"prefix":"model","foreign":["layers.*.mlp.experts.down_proj","layers.*.mlp.experts.gate_up_proj"]}
qwen3_omni_moe
qwen3_vl {"isUntied":true}
qwen3_vl_moe {"isUntied":true}
qwen3_vl_moe_text {"defaults":{"rope_theta":5000000,"rope_scaling":null,"num_experts":60},"renamed":{"num_local_experts":"num_experts"},"isUntied":true}
qwen3_vl_text {"defaults":{"rope_theta":5000000,"rope_scaling":null},"isUntied":true}
rag
realm
recurrent_gemma {"defaults":{"rope_theta":10000,"partial_rotary_factor":0.5}}
reformer {"isUntied":true}
regnet
rembert {"isUntied":true}
resnet
retribert
roberta
roberta-prelayernorm
roc_bert
roformer
rt_detr {"prefix":"rt_detr","foreign":["decoder.layers.*.mlp.fc2.weight","decoder.layers.*.self_attn.o_proj.weight","encoder.aifi.*.layers.*.self_attn_layer_norm.weight"]}
rt_detr_resnet
rt_detr_v2 {"prefix":"rt_detr_v2","foreign":["decoder.layers.*.mlp.fc2.weight","decoder.layers.*.self_attn.o_proj.weight","encoder.aifi.*.layers.*.self_attn_layer_norm.weight"]}
rwkv {"isUntied":true}
sam
sam2 {"anyTypeIn":["vision_config"]}
sam2_hiera_det_model
sam2_video {"anyTypeIn":["vision_config"]}
sam2_vision_model {"anyTypeIn":["backbone_config"]}
sam_hq
sam_hq_vision_model
sam_vision_model
seamless_m4t
seamless_m4t_v2
seed_oss {"defaults":{"rope_theta":10000,"rope_scaling":null},"isUntied":true}
segformer {"prefix":"segformer","foreign":["stages.*.patch_embeddings.proj.weight"]}
seggpt
sew
sew-d
shieldgemma2 {"anyTypeIn":["text_config","vision_config"],"foreign":["model.language_model.model.norm.weight","model.vision_tower.embeddings.position_embedding.weight","model.vision_tower.encoder.layers.*.self_attn.v_proj.weight","model.vision_tower.head.probe","model.vision_tower.post_layernorm.weight"]}
siglip
siglip2
siglip2_vision_model {"prefix":"siglip2","foreign":["embeddings.position_embedding.weight","encoder.layers.*.self_attn.v_proj.weight","head.probe","post_layernorm.weight"]}
siglip_vision_model {"prefix":"siglip","foreign":["embeddings.position_embedding.weight","encoder.layers.*.self_attn.v_proj.weight","head.probe","post_layernorm.weight"]}
smollm3 {"defaults":{"rope_theta":2000000,"rope_scaling":null}}
smolvlm {"isUntied":true,"anyTypeIn":["text_config"]}
smolvlm_vision
speech-encoder-decoder {"anyTypeIn":["encoder","decoder"]}
speech_to_text
speech_to_text_2
speecht5
splinter
squeezebert
stablelm {"defaults":{"rope_theta":10000,"rope_scaling":null,"partial_rotary_factor":0.25},"isUntied":true}
starcoder2 {"defaults":{"rope_theta":10000,"rope_scaling":null}}
superglue
superpoint
swiftformer
swin {"prefix":"swin","foreign":["encoder.layers.*.blocks.*.attention.k_proj.weight","encoder.layers.*.blocks.*.attention.o_proj.weight","encoder.layers.*.blocks.*.attention.q_proj.weight","encoder.layers.*.blocks.*.attention.relative_position_bias.relative_position_bias_table","encoder.layers.*.blocks.*.attention.v_proj.weight","encoder.layers.*.blocks.*.mlp.fc2.weight"]}
swin2sr
swinv2
switch_transformers
t5
t5gemma
table-transformer
tapas
textnet
time_series_transformer
timesfm
timesformer
timm_backbone
timm_wrapper
trajectory_transformer
transfo-xl
trocr
tvlt
tvp
udop
umt5
unispeech
unispeech-sat
univnet
upernet
van
vaultgemma {"defaults":{"rope_theta":10000}}
video_llava {"anyTypeIn":["text_config","vision_config"],"foreign":["image_tower.embeddings.position_embedding.weight","image_tower.encoder.layers.*.self_attn.v_proj.weight","image_tower.post_layernorm.weight","image_tower.pre_layrnorm.weight","model.image_tower.embeddings.position_embedding.weight","model.image_tower.encoder.layers.*.self_attn.v_proj.weight","model.image_tower.post_layernorm.weight","model.image_tower.pre_layrnorm.weight","model.video_tower.embeddings.position_embedding.weight","model.video_tower.encoder.layers.*.self_attn.v_proj.weight","model.video_tower.post_layernorm.weight","model.video_tower.pre_layrnorm.weight","video_tower.embeddings.position_embedding.weight","video_tower.encoder.layers.*.self_attn.v_proj.weight","video_tower.post_layernorm.weight","video_tower.pre_layrnorm.weight"]}
videomae {"prefix":"videomae","foreign":["encoder.layer.*.attention.attention.key.bias","encoder.layer.*.attention.attention.query.bias","encoder.layer.*.attention.attention.value.bias"]}
vilt {"isUntied":true}
vipllava {"anyTypeIn":["text_config","vision_config"],"foreign":["model.vision_tower.embeddings.position_embedding.weight","model.vision_tower.encoder.layers.*.self_attn.v_proj.weight","model.vision_tower.post_layernorm.weight","model.vision_tower.pre_layrnorm.weight","vision_tower.embeddings.position_embedding.weight","vision_tower.encoder.layers.*.self_attn.v_proj.weight","vision_tower.post_layernorm.weight","vision_tower.pre_layrnorm.weight"]}
vision-encoder-decoder {"anyTypeIn":["encoder","decoder"]}
vision-text-dual-encoder {"anyTypeIn":["vision_config","text_config"]}
visual_bert
vit {"prefix":"vit","foreign":["layers.*.mlp.fc2.weight"]}
vit_hybrid
vit_mae {"prefix":"vit","foreign":["layers.*.mlp.fc2.weight"]}
vit_msn {"prefix":"vit","foreign":["layers.*.mlp.fc2.weight"]}
vitdet
vitmatte
vitpose
vitpose_backbone
vits
vivit {"prefix":"vivit","foreign":["layers.*.mlp.fc2.weight"]}
vjepa2
voxtral {"anyTypeIn":["text_config","audio_config"],"prefix":"model","foreign":["language_model.model.model.norm.weight","lm_head.weight","multi_modal_projector.linear_2.weight"]}
voxtral_encoder
wav2vec2
wav2vec2-bert
wav2vec2-conformer
wavlm
whisper
xclip
xcodec {"anyTypeIn":["semantic_model_config"]}
xglm
xlm
xlm-prophetnet
xlm-roberta
xlm-roberta-xl
xlnet
xlstm {"isUntied":true}
xmod
yolos
yoso
zamba
zamba2 {"defaults":{"rope_theta":10000}}
zoedepth
`;
