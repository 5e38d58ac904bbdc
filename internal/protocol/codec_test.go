package protocol

import (
	"strings"
	"testing"
)

// These are format 1 with every field set. Agents and Jobs outlive operator upgrades, so every later release must read them whole.
const (
	uuid        = "3e11fa47-71ca-11e1-9e33-c80aa9429562"
	recordField = `"history":"h","revision":7,"term":3,"leader":"db-mysql-1","lastLeader":"db-mysql-1",` +
		`"voters":[{"pod":"db-mysql-1","id":"v"}],"acks":1,"lineage":{"gtids":"` + uuid + `:1-5:tag:2","serverUUID":"` + uuid + `"},` +
		`"election":{"cause":"c","preferred":"db-mysql-1","since":"2026-01-02T03:04:05Z"},` +
		`"outcomes":[{"type":"rebuild","id":"i","pod":"db-mysql-0","state":"Running","message":"m","voterID":"w"}]`
	s3Text       = `{"bucket":"b","prefix":"p","endpoint":"e","region":"r","forcePathStyle":true,"workloadIdentity":true}`
	recordText   = `{"format":1,` + recordField + `}`
	settingsText = `{"format":1,"replicas":3,"pods":5,"database":"d","user":"u","electionTimeout":2000000000,"stallTimeout":15000000000,` +
		`"maxLag":30000000000,"autoRebuild":true,"cordoned":["db-mysql-0"],"stepDown":"db-mysql-1",` +
		`"requests":[{"type":"switchover","id":"i","pod":"db-mysql-2"}],"reconfigure":{"pod":"db-mysql-0","config":"a","memoryLimit":1},` +
		`"archiving":{"s3":` + s3Text + `,"path":"p"}}`
	reportText = `{"format":1,"role":"Leader","ready":true,"term":3,"version":"8.4.2","message":"m","problem":{"reason":"r","message":"m"},` +
		`"started":"2026-01-02T03:04:05Z","crashes":1,"replicationFailure":"f","survey":{"nativePassword":["u@%"]},` +
		`"config":"a","restartFor":"c","checkedConfig":"b","needs":["db-mysql-4"],"unreachable":["db-mysql-2"],` +
		`"archive":{"from":"2026-01-02T03:04:05Z","until":"2026-01-02T03:04:06Z","noBackup":true,"gap":true,"behind":true,"failure":"f","diskLow":true},` +
		`"declared":{"applied":["r"],"failures":[{"revision":"s","message":"m","refused":true}]},` +
		`"notices":[{"id":"i","time":"2026-01-02T03:04:05Z","warning":true,"reason":"r","message":"m"}]}`
	statusText = `{"format":1,"pod":"db-mysql-1","voterID":"v","blank":true,"record":{` + recordField + `},"lostLease":"9","doubtful":true,` +
		`"stopping":true,"suspects":3,"unfit":"u","server":{"run":"r","uuid":"u","version":"8.4.2","executed":"` + uuid + `:1-5",` +
		`"received":"` + uuid + `:6","purged":"` + uuid + `:1","applying":true,"applierError":"e","answer":{"term":3,"held":"` + uuid + `:1-6","backlog":1},` +
		`"following":{"term":3,"grant":"g","connected":true},"leading":{"term":3,"acks":1,"drained":true,"provisioned":true,` +
		`"grants":[{"id":"g","voter":{"pod":"db-mysql-0","id":"w"},"run":"r","password":"p","acknowledges":true,"floor":"` + uuid + `:1-5"}]}}}`
	declarationText = `{"format":1,"users":[{"revision":"r","name":"u","drop":true,"hosts":["%"],"password":"p",` +
		`"permissions":[{"database":"d","tables":["t"],"privileges":["SELECT"]}],"grantOption":true,"requireTLS":true,"maxConnections":1}],` +
		`"databases":[{"revision":"s","name":"d","drop":true,"characterSet":"c","collation":"o"}]}`
	routeText = `{"format":1,"namespace":"n","pod":"db-mysql-1","term":3,"writable":true,"readable":true,"peers":["10.0.0.1"],"timeout":2000000000}`
	statsText = `{"format":1,"lagSeconds":1.5,"transactions":5,"volumeUsedBytes":1,"volumeFreeBytes":2}`
	checkText = `{"format":1,"version":"8.4.2","problem":{"reason":"r","message":"m"}}`
	taskText  = `{"format":1,"s3":` + s3Text + `,"path":"p","backup":{"donors":["d"],"leader":"l","image":"i","myCnf":"m","initCnf":"n","keep":7},` +
		`"plan":{"until":"latest"},"restore":{"until":"latest","cluster":"db","myCnf":"m","allowDowngrade":true},"purge":true}`
	resultText = `{"format":1,"failure":"f","final":true,"path":"p","image":"i","initCnf":"n","version":"8.4.2","gtids":"` + uuid + `:1-5",` +
		`"size":1,"until":"2026-01-02T03:04:05Z","prunedBefore":"b","damaged":["d"],"warning":"w"}`
)

func TestFormatOneIsReadWhole(t *testing.T) {
	checkReadWhole[Record](t, recordText)
	checkReadWhole[Settings](t, settingsText)
	checkReadWhole[Report](t, reportText)
	checkReadWhole[Status](t, statusText)
	checkReadWhole[Declaration](t, declarationText)
	checkReadWhole[Route](t, routeText)
	checkReadWhole[Stats](t, statsText)
	checkReadWhole[Check](t, checkText)
	checkReadWhole[Task](t, taskText)
	checkReadWhole[Result](t, resultText)
}

// TestAdditionsAreReadWhole freezes the fields that came after the first release.
func TestAdditionsAreReadWhole(t *testing.T) {
	const (
		table  = `{"name":"t","engine":"MyISAM"}`
		tables = `"tables":{"notInnoDB":[` + table + `],"emptied":[` + table + `],"unlogged":["u"]}`
	)
	checkReadWhole[Record](t, strings.Replace(recordText, `05Z"}`, `05Z","yielded":true}`, 1))
	checkReadWhole[Settings](t, strings.TrimSuffix(settingsText, "}")+
		`,"features":["LeaderLease"],"maxBacklog":1000000000,"handoverWait":600000000000,"minCopies":2}`)
	checkReadWhole[Report](t, strings.TrimSuffix(reportText, "}")+`,"features":["LeaderLease"],"slowed":true,`+tables+`}`)
	checkReadWhole[Status](t, strings.TrimSuffix(statusText, "}}}")+
		`,"closed":true,"covered":"`+uuid+`:9","awaitsAppliers":true},"unresponsive":true,"logBytes":1},`+
		`"canFollow":true,"awaitsRebuild":true,"harmless":"`+uuid+`:9","backsLastLeader":true,"backlog":{"drain":1,"rate":2.5,"stuck":3},`+
		tables+`,"losses":[{"id":"i","table":`+table+`}]}`)
}

func checkReadWhole[M Message](t *testing.T, text string) {
	t.Helper()
	message, err := Decode[M](strings.Replace(text, "{", `{"addedLater":true,`, 1))
	if err != nil {
		t.Fatal(err)
	}
	if again, err := Encode(message); err != nil || again != text {
		t.Errorf("%T came back as\n%s (%v), want\n%s", message, again, err, text)
	}
}

func TestDecodeRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":             "decoding",
		"{}":           "format 0",
		`{"format":3}`: "format 3",
		`{"format":1,"lineage":{"gtids":"nonsense"}}`: "UUID",
		strings.Repeat(" ", MaxMessageBytes+1):        "over the limit",
	} {
		if _, err := Decode[Record](text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q gave %v, want %q", text, err, want)
		}
	}
}
