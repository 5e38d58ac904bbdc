// Package fleet measures the operator with many clusters, against a real API server. Run it with `make bench`.
//
// No pod runs. What the StatefulSet controller, the kubelets and the agents would write is simulated.
package fleet
