package pipeline

// Carrier takes a Plan from the controller to the syncers.
//
// syncer.Sync is a released function that takes a *mysqlcluster.Cluster, and any name exported from those packages is
// released too. So Cluster embeds a Carrier, whose methods are unexported. Only this module can reach the Plan, and the
// stages stay free to change.
type Carrier struct {
	plan func() *Plan
}

func (c *Carrier) carrier() *Carrier { return c }

// carrying is a pointer to a struct that embeds a Carrier.
type carrying interface{ carrier() *Carrier }

// Attach says where a cluster gets its Plan from.
func Attach(cluster carrying, plan func() *Plan) { cluster.carrier().plan = plan }

// Attached returns the cluster's Plan, and false if it has none.
func Attached(cluster carrying) (*Plan, bool) {
	if plan := cluster.carrier().plan; plan != nil {
		return plan(), true
	}
	return nil, false
}
