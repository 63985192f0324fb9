package sam2

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// Stride is the side in pixels of one token of the picture's features.
const Stride = 16

// Limits on the side of the model's picture. Hiera pools to a 32nd of it, and tiles 8 patches of 4 pixels.
const (
	SizeStep = 32
	MinSize  = 64
	MaxSize  = 2048
)

// Config is what the graphs need from a checkpoint's config.json, under transformers' names.
type Config struct {
	ModelType string `json:"model_type"`
	ImageSize int    `json:"image_size"`

	Vision struct {
		Hidden   int   `json:"fpn_hidden_size"`
		TopDown  []int `json:"fpn_top_down_levels"`
		Channels []int `json:"backbone_channel_list"` // of the trunk's stages, the last first
		Backbone struct {
			hieraConfig
			timmConfig
		} `json:"backbone_config"`
	} `json:"vision_config"`

	Prompt struct {
		MaskChannels int     `json:"mask_input_channels"`
		Epsilon      float64 `json:"layer_norm_eps"`
		Activation   string  `json:"hidden_act"`
	} `json:"prompt_encoder_config"`

	Decoder struct {
		Layers          int     `json:"num_hidden_layers"`
		Heads           int     `json:"num_attention_heads"`
		Downsample      int     `json:"attention_downsample_rate"`
		MLP             int     `json:"mlp_dim"`
		Alternatives    int     `json:"num_multimask_outputs"`
		IoUDepth        int     `json:"iou_head_depth"`
		IoUHidden       int     `json:"iou_head_hidden_dim"`
		UseStability    bool    `json:"dynamic_multimask_via_stability"`
		StabilityDelta  float32 `json:"dynamic_multimask_stability_delta"`
		StabilityThresh float32 `json:"dynamic_multimask_stability_thresh"`
	} `json:"mask_decoder_config"`

	Memories     int  `json:"num_maskmem"`                    // the seed's and the latest frames'
	Pointers     int  `json:"max_object_pointers_in_encoder"` // likewise
	PointerTime  bool `json:"enable_temporal_pos_encoding_for_object_pointers"`
	Occlusion    bool `json:"enable_occlusion_spatial_embedding"`
	Multimask    bool `json:"multimask_output_in_sam"`
	MultimaskAll bool `json:"multimask_output_for_tracking"`
	MultimaskMin int  `json:"multimask_min_pt_num"`
	MultimaskMax int  `json:"multimask_max_pt_num"`

	AttentionLayers     int     `json:"memory_attention_num_layers"`
	AttentionHeads      int     `json:"memory_attention_num_attention_heads"`
	AttentionDownsample int     `json:"memory_attention_downsample_rate"`
	AttentionMLP        int     `json:"memory_attention_feed_forward_hidden_size"`
	AttentionActivation string  `json:"memory_attention_feed_forward_hidden_act"`
	Theta               float64 `json:"memory_attention_rope_theta"`
	Rope                struct {
		Theta float64 `json:"rope_theta"` // where transformers 5 saves Theta
	} `json:"rope_parameters"`

	MemoryChannels        int     `json:"memory_encoder_output_channels"`
	MaskScale             float32 `json:"sigmoid_scale_for_mem_enc"`
	MaskBias              float32 `json:"sigmoid_bias_for_mem_enc"`
	DownsamplerKernel     int     `json:"mask_downsampler_kernel_size"`
	DownsamplerStride     int     `json:"mask_downsampler_stride"`
	DownsamplerPadding    int     `json:"mask_downsampler_padding"`
	DownsamplerActivation string  `json:"mask_downsampler_hidden_act"`
	FuserLayers           int     `json:"memory_fuser_num_layers"`
	FuserMLP              int     `json:"memory_fuser_intermediate_dim"`
	FuserKernel           int     `json:"memory_fuser_kernel_size"`
	FuserPadding          int     `json:"memory_fuser_padding"`
	FuserActivation       string  `json:"memory_fuser_hidden_act"`

	edgeTAMConfig
}

type hieraConfig struct {
	Blocks       []int   `json:"blocks_per_stage"`
	Channels     []int   `json:"embed_dim_per_stage"`
	Heads        []int   `json:"num_attention_heads_per_stage"`
	Windows      []int   `json:"window_size_per_stage"`
	Global       []int   `json:"global_attention_blocks"`
	Background   []int   `json:"window_positional_embedding_background_size"`
	PatchKernel  []int   `json:"patch_kernel_size"`
	PatchStride  []int   `json:"patch_stride"`
	PatchPadding []int   `json:"patch_padding"`
	QueryStride  []int   `json:"query_stride"`
	PoolStages   int     `json:"num_query_pool_stages"`
	MLPRatio     float64 `json:"mlp_ratio"`
	Epsilon      float64 `json:"layer_norm_eps"`
	Activation   string  `json:"hidden_act"`
}

// A rule is something that the graphs take for granted.
type rule struct {
	holds bool
	text  string
}

func perStage(list []int) bool { return len(list) == stages && slices.Min(list) > 0 }

func (h *hieraConfig) rules() []rule {
	pair := func(list []int, x int) bool { return slices.Equal(list, []int{x, x}) }
	return []rule{
		{perStage(h.Blocks) && perStage(h.Channels) && perStage(h.Heads) && perStage(h.Windows), "the trunk must have 4 stages"},
		{perStage(h.Windows) && 8%h.Windows[0] == 0 && h.Windows[0]%2+h.Windows[1]%2+h.Windows[2]%2 == 0,
			"window_size_per_stage must start with 2, 4 or 8, and be even but for the last"},
		{pair(h.PatchKernel, 7) && pair(h.PatchStride, 4) && pair(h.PatchPadding, 3), "patches must have kernel 7, stride 4 and padding 3"},
		{pair(h.QueryStride, 2) && h.PoolStages == 3, "queries must be pooled by 2 in 3 stages"},
		{len(h.Background) == 2, "window_positional_embedding_background_size must have 2 numbers"},
		{h.Activation == "gelu", "the trunk's hidden_act must be gelu"},
	}
}

// check refuses a network that the graphs would not compute faithfully. Sizes are checked against the weights.
func (c *Config) check() error {
	if err := checkCounts("", reflect.ValueOf(*c)); err != nil {
		return err
	}
	d, family, activation, rules := &c.Decoder, "a SAM 2.1", c.AttentionActivation, c.Vision.Backbone.rules()
	switch c.ModelType {
	case sam2Type:
	case edgeTAMType:
		family, activation, rules = "an EdgeTAM", c.MLPActivation, c.edgeTAMRules()
	case "sam2", "edgetam":
		return fmt.Errorf("model_type is %q, a model for still pictures that has no memory to track with: "+
			"save a Sam2VideoModel or an EdgeTamVideoModel", c.ModelType)
	default:
		return fmt.Errorf("model_type is %q, not %q or %q", c.ModelType, sam2Type, edgeTAMType)
	}
	rules = append(rules, []rule{
		{slices.Equal(c.Vision.TopDown, []int{2, 3}), "fpn_top_down_levels must be [2, 3]"},
		{c.AttentionHeads == 1 && c.AttentionDownsample == 1, "memory attention must have 1 head and a downsample rate of 1"},
		{c.AttentionLayers > 0 && c.FuserLayers > 0 && d.Layers > 1 && d.IoUDepth > 1, "a count of layers is missing or too low"},
		{c.Memories > 1 && c.Pointers > 1, "num_maskmem and max_object_pointers_in_encoder must be at least 2"},
		{c.Vision.Hidden > 0 && c.Prompt.MaskChannels > 0 && d.MLP > 0 && d.IoUHidden > 0 && c.FuserMLP > 0,
			"a count of channels is missing or 0"},
		{c.MemoryChannels > 0 && c.MemoryChannels%4 == 0 && c.Vision.Hidden%c.MemoryChannels == 0 && c.Vision.Hidden%8 == 0,
			"memory_encoder_output_channels must be a multiple of 4 that divides fpn_hidden_size"},
		{d.Heads > 0 && d.Downsample > 0 && c.Vision.Hidden%(d.Heads*d.Downsample) == 0, "the decoder's heads must divide its channels"},
		{c.Multimask && c.MultimaskAll && c.MultimaskMin == 0 && d.Alternatives > 0, "tracking must choose among several masks"},
		{c.DownsamplerStride == 2 && c.DownsamplerKernel == 2*c.DownsamplerPadding+1, "the mask downsampler must halve its input"},
		{c.FuserKernel == 2*c.FuserPadding+1, "the memory fuser must keep its input's size"},
		{c.theta() > 0, "rope_theta is missing"},
		{activation == "relu" && c.Prompt.Activation == "gelu" &&
			c.DownsamplerActivation == "gelu" && c.FuserActivation == "gelu", "activations must be relu in memory attention and gelu elsewhere"},
	}...)
	for _, rule := range rules {
		if !rule.holds {
			return fmt.Errorf("not %s network: %s", family, rule.text)
		}
	}
	return nil
}

// checkCounts refuses any whole number under v that no network has, and on which arithmetic could overflow.
func checkCounts(name string, v reflect.Value) (err error) {
	const most = 1 << 16
	switch v.Kind() {
	case reflect.Int:
		if v.Int() < 0 || v.Int() > most {
			return fmt.Errorf("%s has %d, but must be from 0 to %d", name, v.Int(), most)
		}
	case reflect.Slice:
		for _, item := range v.Seq2() {
			err = cmp.Or(err, checkCounts(name, item))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			err = cmp.Or(err, checkCounts(field.Tag.Get("json"), value))
		}
	}
	return err
}

func (c *Config) theta() float64 {
	if c.Rope.Theta != 0 {
		return c.Rope.Theta
	}
	return c.Theta
}

// CheckSize reports whether the model can work on pictures of that side. The zero Config allows what any model does.
func (c *Config) CheckSize(size int) error {
	step, with := SizeStep, ""
	if c.IsEdgeTAM() { // each local latent must get as many tokens
		step, with = Stride*c.latentGrid().Width, " with EdgeTAM"
	}
	if size < MinSize || size > MaxSize || size%step != 0 {
		return fmt.Errorf("input-size %d is not allowed%s: use a multiple of %d from %d to %d", size, with, step, max(MinSize, step), MaxSize/step*step)
	}
	return nil
}
