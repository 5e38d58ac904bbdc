package lexer

// Dialect is what decides where a string ends. The zero value is MySQL's default.
type Dialect struct {
	// NoBackslashEscapes and AnsiQuotes are the parts of sql_mode with those names.
	NoBackslashEscapes, AnsiQuotes bool
	// Charset is character_set_client.
	Charset string
}

// leadsPair reports whether a byte starts a character whose second byte may look like a backslash or a backtick.
func (d Dialect) leadsPair(b byte) bool {
	switch d.Charset {
	case "big5":
		return b >= 0xa1 && b <= 0xf9
	case "gbk", "gb18030":
		return b >= 0x81 && b <= 0xfe
	case "sjis", "cp932":
		return b >= 0x81 && b <= 0x9f || b >= 0xe0 && b <= 0xfc
	default:
		return false
	}
}

type tokenKind byte

const (
	// word is a keyword, a number or a name, in capitals. A quoted name is one too, since `GET_LOCK`(…) takes a lock.
	word tokenKind = iota
	text
	symbol
	// hint is a comment of optimizer hints.
	hint
)

// maxWord is the longest name that MySQL allows. The rest of a longer word is dropped.
const maxWord = 64

type mode byte

const (
	inCode mode = iota
	inWord
	inQuotes
	afterBackslash
	afterSlash
	afterDash
	afterDashes
	inLineComment
	atCommentStart
	inVersion
	inComment
	afterCommentStar
)

// tokenizer takes one byte at a time, so that a statement of any size can pass through in parts.
type tokenizer struct {
	dialect Dialect
	mode    mode
	// quote is the byte that ends the current quotes, and quotesName is true if they hold a name.
	quote      byte
	quotesName bool
	// inPair is true after the first byte of a character of two.
	inPair bool
	// inVersioned is true within /*!…*/, which MySQL runs. afterStar is true if the last byte there was a star.
	inVersioned, afterStar bool

	word   [maxWord]byte
	length int
}

func isWordByte(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || isDigit(b) || b == '_' || b == '$' || b >= 0x80
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func isSpace(b byte) bool { return b <= ' ' || b == 0x7f }

func (t *tokenizer) feed(b byte, to *reader) {
	const lowestSecondByte = 0x40
	if t.inPair {
		t.inPair = false
		if b >= lowestSecondByte {
			return
		}
	}
	switch t.mode {
	case inCode:
		t.begin(b, to)
	case inWord:
		if isWordByte(b) {
			t.extend(b)
			return
		}
		to.token(word, t.word[:t.length])
		t.begin(b, to)
	case inQuotes:
		t.quoted(b, to)
	case afterBackslash:
		t.mode = inQuotes
	case afterSlash, afterDash, afterDashes:
		t.mayOpenComment(b, to)
	default:
		t.comment(b, to)
	}
}

// begin takes a byte between tokens.
func (t *tokenizer) begin(b byte, to *reader) {
	closesVersioned := t.afterStar && b == '/'
	t.mode, t.length, t.afterStar = inCode, 0, false
	switch {
	case isWordByte(b):
		t.mode = inWord
		t.extend(b)
	case isSpace(b):
	case b == '\'' || b == '"' || b == '`':
		t.mode, t.quote, t.quotesName = inQuotes, b, b == '`' || b == '"' && t.dialect.AnsiQuotes
	case closesVersioned:
		t.inVersioned = false
	case b == '*' && t.inVersioned:
		t.afterStar = true
	case b == '/':
		t.mode = afterSlash
	case b == '-':
		t.mode = afterDash
	case b == '#':
		t.mode = inLineComment
	default:
		t.word[0] = b
		to.token(symbol, t.word[:1])
	}
}

func (t *tokenizer) extend(b byte) {
	t.inPair = b >= 0x80 && t.dialect.leadsPair(b)
	if b >= 'a' && b <= 'z' {
		b -= 'a' - 'A'
	}
	if t.length < maxWord {
		t.word[t.length] = b
		t.length++
	}
}

// quoted takes a byte within quotes. A doubled quote needs no care: it reads as two strings in a row.
func (t *tokenizer) quoted(b byte, to *reader) {
	switch {
	case b == t.quote && t.quotesName:
		t.mode = inCode
		to.token(word, t.word[:t.length])
	case b == t.quote:
		t.mode = inCode
		to.token(text, nil)
	case t.quotesName:
		t.extend(b)
	case b == '\\' && !t.dialect.NoBackslashEscapes:
		t.mode = afterBackslash
	case b >= 0x80:
		t.inPair = t.dialect.leadsPair(b)
	}
}

func (t *tokenizer) mayOpenComment(b byte, to *reader) {
	switch {
	case t.mode == afterSlash && b == '*':
		t.mode = atCommentStart
	case t.mode != afterSlash && b == '-':
		t.mode = afterDashes
	case t.mode == afterDashes && isSpace(b):
		t.mode = inLineComment
		t.comment(b, to)
	default:
		t.word[0] = '-' // Which operator it was matters to nobody.
		to.token(symbol, t.word[:1])
		t.begin(b, to)
	}
}

func (t *tokenizer) comment(b byte, to *reader) {
	switch {
	case t.mode == inLineComment:
		if b == '\n' {
			t.mode = inCode
		}
	case t.mode == atCommentStart && b == '!':
		// Whatever the version, the content counts as code. At worst that pins a session for nothing.
		t.mode, t.inVersioned = inVersion, true
	case t.mode == inVersion:
		if !isDigit(b) {
			t.begin(b, to)
		}
	case t.mode == atCommentStart && b == '+':
		t.mode = inComment
		to.token(hint, nil)
	case b == '*':
		t.mode = afterCommentStar
	case t.mode == afterCommentStar && b == '/':
		t.mode = inCode
	default:
		t.mode = inComment
	}
}
