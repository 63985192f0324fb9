package sam2

import "masktrack/engine/internal/graph"

// neck is the feature pyramid. Its two finest levels have no top-down input and feed only the decoder's skip
// convolutions, so each pair is one layer, which also carries the bias of the decoder's step that it is added to.
type neck struct {
	fine, middle linear // strides 4 and 8, to C/8 and C/4 channels
	lateral, top linear // strides 16 and 32, to C channels
}

func loadNeck(w weights, c *Config) neck {
	width, channels := c.Vision.Hidden, c.trunkChannels()
	pyramid, d := w.in("vision_encoder.neck.convs"), w.in("mask_decoder")
	return neck{
		fine: d.pointwise("conv_s0", width, width/8).after(pyramid.pointwise("3", channels[0], width)).
			plus(d.tensor("upscale_conv2.bias", width/8)),
		middle: d.pointwise("conv_s1", width, width/4).after(pyramid.pointwise("2", channels[1], width)).
			plus(d.tensor("upscale_conv1.bias", width/4)),
		lateral: pyramid.pointwise("1", channels[2], width),
		top:     pyramid.pointwise("0", channels[3], width),
	}
}

// skips are the decoder's high-resolution inputs. Each holds a token's sub-pixels together, in Z order, as the
// decoder's upscaling makes them.
type skips struct {
	middle *graph.Value // [B, 4N, C/4]
	fine   *graph.Value // [B, 16N, C/8]
}

// forward returns the picture's features [B, N, C] in reading order.
func (n *neck) forward(levels [stages]tokens) (*graph.Value, skips) {
	grid, top := levels[2].grid, levels[3]
	parents := readingOrder(grid)
	for i := range parents {
		parents[i] = i/grid.Width/2*top.grid.Width + i%grid.Width/2
	}
	features := levels[2].through(n.lateral).in(readingOrder(grid)).Add(top.through(n.top).in(parents))
	return features, skips{
		middle: levels[1].through(n.middle).in(windowOrder(grid.Times(2), 2)),
		fine:   levels[0].through(n.fine).in(windowOrder(grid.Times(4), 4)),
	}
}
