// Package protocol defines everything that the operator, the agents, the Jobs and the proxy sidecars tell each other,
// and the names, paths and ports that they agree on. It does no I/O.
//
// Each message is one line of JSON, made by [Encode]:
//
//	Message      Written by    Read by             Carried in
//	Settings     the operator  the agents          the ConfigMap
//	Declaration  the operator  the leader's agent  the system Secret
//	Source       the operator  the leader's agent  the system Secret
//	Claim        a standby     its source's agent  a user variable
//	Sign         a source      its standbys        a global variable
//	Record       the agents    agents, operator    an annotation on the Lease
//	Report       each agent    the operator        an annotation on the agent's pod
//	Status       each agent    the other agents    a stream on PeerPort
//	Route        each agent    the proxy sidecars  a stream on ProbePort
//	Stats        each agent    the plugin          a response on ProbePort
//	Task         the operator  a Job               a file in JobDir
//	Result       a Job         the operator        the Job's termination message
//	Check        a check Job   the operator        the Job's termination message
//
// Start with [Record], which holds the invariant that failover rests on.
//
// Upgrading the operator restarts no pod, so an old agent must understand a new operator, and the reverse. Fields are
// therefore only ever added, and readers ignore the fields that they do not know. A JSON key never changes, which is
// why a few keys differ from the names of their fields. Behaviour that needs every agent to take part is a [Feature].
package protocol
