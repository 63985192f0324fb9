package scale

import "masktrack/overlay"

// A writer packs a row of each of a picture's components as RGB. Grey has only the first.
type writer func(dst []byte, first, second, third []float32)

func newWriter(pic overlay.Picture) writer {
	if !pic.YUV {
		return writeRGB
	}
	black, lumaGain, chromaGain := float32(16), 255.0/219, 255.0/224
	if pic.FullRange {
		white := 256 - 256/float64(int(1)<<pic.Depth)
		black, lumaGain, chromaGain = 0, 255/white, 255/white
	}
	gain := float32(lumaGain)
	if len(pic.Components) == 1 {
		return func(dst []byte, luma, _, _ []float32) {
			for x, y := range luma {
				grey := toByte((y - black) * gain)
				put(dst, x, grey, grey, grey)
			}
		}
	}
	kr, kb := pic.Kr, pic.Kb
	if kr == 0 && kb == 0 {
		kr, kb = 0.299, 0.114
	}
	redV, blueU := float32(2*(1-kr)*chromaGain), float32(2*(1-kb)*chromaGain)
	greenV, greenU := redV*float32(kr/(1-kr-kb)), blueU*float32(kb/(1-kr-kb))
	return func(dst []byte, luma, us, vs []float32) {
		us, vs = us[:len(luma)], vs[:len(luma)]
		for x := range luma {
			y, u, v := (luma[x]-black)*gain, us[x]-128, vs[x]-128
			put(dst, x, toByte(y+redV*v), toByte(y-greenU*u-greenV*v), toByte(y+blueU*u))
		}
	}
}

func writeRGB(dst []byte, red, green, blue []float32) {
	for x := range red {
		put(dst, x, toByte(red[x]), toByte(green[x]), toByte(blue[x]))
	}
}

func put(dst []byte, x int, r, g, b byte) {
	pixel := dst[3*x : 3*x+3]
	pixel[0], pixel[1], pixel[2] = r, g, b
}

func toByte(v float32) byte { return byte(min(max(int32(v+0.5), 0), 255)) }
