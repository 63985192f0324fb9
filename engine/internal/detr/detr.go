// Package detr builds DETR with a ResNet-50, which finds COCO's classes (Carion et al., "End-to-End Object Detection
// with Transformers", 2020). A hundred learned queries attend to the picture, and each gives a box and its classes.
package detr

import (
	"image"
	"math"

	"masktrack/engine/internal/checkpoint"
	"masktrack/engine/internal/graph"
)

// The model's sizes.
const (
	Queries = 100
	Classes = 92 // COCO's ids, and last of all "nothing"

	stride    = 32
	shortSide = 800 // the pictures that it was published for
	longSide  = 1333
)

// ImageNet's statistics of red, green and blue.
var (
	mean      = [3]float32{0.485, 0.456, 0.406}
	deviation = [3]float32{0.229, 0.224, 0.225}
)

// Fit is the size that a picture is scaled to. Its sides are whole strides, so pictures of about one shape share a graph.
func Fit(size image.Point) image.Point {
	scale := min(shortSide/float64(min(size.X, size.Y)), longSide/float64(max(size.X, size.Y)))
	side := func(n int) int { return stride * max(1, int(math.Round(scale*float64(n)/stride))) }
	return image.Pt(side(size.X), side(size.Y))
}

// A Form is a way to compute the network.
type Form struct {
	Float   graph.Type
	Int8    bool // with Float32, for a CPU. Weights keep all 8 bits: with 7, nearly twice as many boxes are wrong
	Batched bool // for a GPU: any number of pictures and not just one, with fused attention and norms
	// Stages adds the outputs of the ResNet, the encoder and the decoder, to compare with a reference.
	Stages bool
}

// Build makes the graph for pictures of a size that Fit gives. It takes RGB, uint8 [batch, height, width, 3], and gives
// each query's probabilities [batch, 100, 92] and box [batch, 100, 4]: the centre's x and y, the width and the height,
// from 0 to 1. Both are fp32.
func Build(w checkpoint.Weights, size image.Point, f Form) *graph.Graph {
	g, batch := graph.New("detr", f.Float), 1
	if f.Batched {
		batch = graph.Any
	}
	pixels := g.Input("pixels", graph.Uint8, batch, size.Y, size.X, 3).Standardise(mean, deviation).Transpose(0, 3, 1, 2)
	planes := resNet(w.In("model.backbone.conv_encoder.model"), pixels, f.Int8) // [batch, 2048, rows, columns]

	rows, columns := planes.Dim(2), planes.Dim(3)
	weight, shape := w.Tensor("model.input_projection.weight")
	features := planes.Transpose(0, 2, 3, 1).Reshape(batch, rows*columns, shape[1]).
		Linear(g.Weight(weight, shape[:2]...), w.Constant(g, "model.input_projection.bias")) // [batch, tokens, 256]

	t := transformer{positions: g.Floats(positions(rows, columns), rows*columns, channels), fused: f.Batched}
	memory := t.encode(w.In("model.encoder"), features)
	found := t.decode(w.In("model.decoder"), memory, w.Constant(g, "model.query_position_embeddings.weight"))

	box := w.In("bbox_predictor.layers")
	g.Output("probabilities", w.Linear("class_labels_classifier", found).Cast(graph.Float32).Softmax())
	g.Output("boxes", box.Linear("2", box.Linear("1", box.Linear("0", found).Relu()).Relu()).Cast(graph.Float32).Sigmoid())
	if f.Stages {
		g.Output("resnet", planes.Cast(graph.Float32))
		g.Output("encoder", memory.Cast(graph.Float32))
		g.Output("decoder", found.Cast(graph.Float32))
	}
	switch {
	case f.Int8:
		g.Quantize(graph.FullLevels)
	case f.Batched:
		g.FuseNorms()
	}
	return g
}
