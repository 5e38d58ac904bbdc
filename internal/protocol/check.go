package protocol

// Check is what came of trying a my.cnf on an image.
type Check struct {
	// Version is that of the image's mysqld, or empty if it has none that can be used.
	Version string `json:"version"`
	// Problem has the reason ReasonUnsupportedImage or ReasonInvalidConfig.
	Problem *Problem `json:"problem,omitempty"`
}
