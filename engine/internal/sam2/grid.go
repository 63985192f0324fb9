package sam2

// A Grid is the size of a picture's features in tokens.
type Grid struct{ Height, Width int }

// GridFor is the grid of a square picture of that side.
func GridFor(size int) Grid { return Grid{size / Stride, size / Stride} }

// Tokens is the number of tokens in the grid.
func (g Grid) Tokens() int { return g.Height * g.Width }

// Times is a grid that is n times as fine.
func (g Grid) Times(n int) Grid { return Grid{g.Height * n, g.Width * n} }

func (g Grid) half() Grid { return Grid{g.Height / 2, g.Width / 2} }
