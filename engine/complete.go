package engine

// Complete fills in the defaults, and checks what can be checked without the model.
func (c Config) Complete() (Config, error) { return c.complete() }
