// Package docs tests that the links in the README and the manual lead somewhere.
package docs
