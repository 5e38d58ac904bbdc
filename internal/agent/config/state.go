package config

import "risso.dev/mysql-operator/internal/protocol"

// mixedConfig is reported for a server that has parts of two files. No file has this hash.
const mixedConfig = "mixed"

// state is where the member stands with its my.cnf, as the Chooser and the Reconfigurer have it.
type state struct {
	validated          validation
	pinned, restartFor string
	mixed              bool
}

// due reports whether this pod is asked to apply a my.cnf that its own image has accepted, and has neither applied it
// nor asked for a restart.
func (s state) due(request protocol.Reconfiguration, pod, newest string) bool {
	accepted := s.validated == validation{myCnf: newest}
	applied := s.pinned == newest && !s.mixed
	return request.Pod == pod && accepted && !applied && request.Config != s.restartFor && request.Config == protocol.ConfigHash(newest)
}

// Status is what the operator is told of my.cnf.
type Status struct {
	// These are hashes: of the my.cnf that mysqld runs with, of the last that was validated, and of one that needs a restart.
	Running, Validated, RestartFor string
	// ValidationError is why mysqld rejects the last my.cnf that was validated, or empty.
	ValidationError string
}

func (s state) status() Status {
	status := Status{RestartFor: s.restartFor, ValidationError: s.validated.message}
	if s.mixed {
		status.Running = mixedConfig
	} else if s.pinned != "" {
		status.Running = protocol.ConfigHash(s.pinned)
	}
	if s.validated.myCnf != "" {
		status.Validated = protocol.ConfigHash(s.validated.myCnf)
	}
	return status
}
