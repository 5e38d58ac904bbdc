package binlog

// FindTailIn lets the fuzzer work in memory, without a file for each input.
var FindTailIn = findTail
