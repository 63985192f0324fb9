package sam2

import (
	"fmt"
	"math"
	"slices"

	"masktrack/engine/internal/graph"
)

// repViT is EdgeTAM's trunk: four stages of convolutions, each on a grid half as fine. It works on
// [B, channels, height, width]. Every batch norm is folded into its convolution.
type repViT struct {
	stem1, stem2 conv
	stages       [stages][]repBlock
}

// A repBlock mixes neighbouring pixels, and then each pixel's channels.
type repBlock struct {
	mix              conv
	widen            *conv // in the block that halves the grid
	squeeze, excite  *conv // in every other block: they weigh the channels by their means over the picture
	expand, contract conv
}

func loadRepViT(w weights, c *Config) *repViT {
	channels, depths := c.trunkChannels(), c.Vision.Backbone.Timm.Depths
	r := &repViT{
		stem1: w.normedConv("stem.conv1", conv{in: 3, out: channels[0] / 2, kernel: 3, stride: 2, padding: 1}),
		stem2: w.normedConv("stem.conv2", conv{in: channels[0] / 2, out: channels[0], kernel: 3, stride: 2, padding: 1}),
	}
	for stage, width := range channels {
		w, blocks := w.in("stages_%d", stage), &r.stages[stage]
		if stage > 0 {
			w, in := w.in("downsample"), channels[stage-1]
			halve := repBlock{
				mix:   w.normedConv("spatial_downsample", depthwise(in, 3, 2)),
				widen: new(w.normedConv("channel_downsample", pointwise(in, width))),
			}
			halve.expand, halve.contract = loadChannelMixer(w.in("ffn"), width)
			*blocks = append(*blocks, loadRepBlock(w.in("pre_block"), in, false), halve)
		}
		for i := range depths[stage] {
			*blocks = append(*blocks, loadRepBlock(w.in("blocks.%d", i), width, i%2 == 0))
		}
	}
	return r
}

func loadRepBlock(w weights, width int, excited bool) repBlock {
	// The checkpoint adds up three branches: a 3×3 convolution, a 1×1 one and the input. The last two join the first's
	// middle tap.
	const taps, middle = 9, 4
	b := repBlock{mix: w.normedConv("token_mixer.conv", depthwise(width, 3, 1))}
	single := w.normedConv("token_mixer.conv1", depthwise(width, 1, 1))
	for c := range width {
		b.mix.weight[c*taps+middle] += single.weight[c] + 1
		b.mix.bias[c] += single.bias[c]
	}
	if excited {
		narrow := max((width/4+4)/8, 1) * 8 // a quarter, to the nearest 8
		b.squeeze, b.excite = new(w.conv("se.fc1", pointwise(width, narrow))), new(w.conv("se.fc2", pointwise(narrow, width)))
	}
	b.expand, b.contract = loadChannelMixer(w.in("channel_mixer"), width)
	return b
}

func loadChannelMixer(w weights, width int) (expand, contract conv) {
	return w.normedConv("conv1", pointwise(width, 2*width)), w.normedConv("conv2", pointwise(2*width, width))
}

func pointwise(in, out int) conv { return conv{in: in, out: out, kernel: 1, stride: 1} }

func depthwise(channels, kernel, stride int) conv {
	return conv{in: channels, out: channels, kernel: kernel, stride: stride, padding: kernel / 2, depthwise: true}
}

// normedConv reads a convolution and the batch norm that follows it, as one convolution.
func (w weights) normedConv(name string, c conv) conv {
	const epsilon = 1e-5
	w = w.in("%s", name)
	c.weight, c.bias = slices.Clone(w.tensor("c.weight", c.shape()...)), slices.Clone(w.tensor("bn.bias", c.out))
	scale, mean, variance := w.tensor("bn.weight", c.out), w.tensor("bn.running_mean", c.out), w.tensor("bn.running_var", c.out)
	if slices.Min(variance) < 0 {
		panic(weightError{fmt.Errorf("tensor %sbn.running_var is damaged: it holds %v", w.prefix, slices.Min(variance))})
	}
	taps := len(c.weight) / c.out
	for o := range c.out {
		factor := float64(scale[o]) / math.Sqrt(float64(variance[o])+epsilon)
		c.bias[o] -= float32(factor * float64(mean[o]))
		for i := o * taps; i < (o+1)*taps; i++ {
			c.weight[i] = float32(factor * float64(c.weight[i]))
		}
	}
	return c
}

func (r *repViT) forward(pixels *graph.Value, _ Window, _ Attention) (levels [stages]tokens) {
	x := r.stem2.forward(r.stem1.forward(normalise(pixels)).Gelu())
	for stage, blocks := range r.stages {
		for _, block := range blocks {
			x = block.forward(x)
		}
		grid := Grid{x.Dim(2), x.Dim(3)}
		levels[stage] = tokens{channelsLast(x).Reshape(x.Dim(0), grid.Tokens(), x.Dim(1)), grid, readingOrder(grid)}
	}
	return levels
}

func (b *repBlock) forward(x *graph.Value) *graph.Value {
	x = b.mix.forward(x)
	if b.widen != nil {
		x = b.widen.forward(x)
	}
	if b.squeeze != nil {
		x = x.Mul(b.excite.forward(b.squeeze.forward(x.MeanOfPlanes()).Relu()).Sigmoid())
	}
	return x.Add(b.contract.forward(b.expand.forward(x).Gelu()))
}
