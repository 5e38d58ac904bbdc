package syncer

import coordinationv1 "k8s.io/api/coordination/v1"

// lease only creates the Lease. The leadership record in it belongs to the agents.
func (p *pass) lease() *object {
	return &object{name: p.names.Base(), subject: &coordinationv1.Lease{}}
}
