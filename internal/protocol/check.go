package protocol

// Check is the result of trying a my.cnf on an image before any member runs with them. The check Job writes it to
// ResultPath, and the operator reads it.
type Check struct {
	// Version is the version of the image's mysqld. It is empty if the image has no usable mysqld.
	Version string `json:"version"`
	// Problem is nil if the check passed. Otherwise its reason is ReasonUnsupportedImage or ReasonInvalidConfig.
	Problem *Problem `json:"problem,omitempty"`
}
