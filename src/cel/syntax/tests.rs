//! What is accepted and refused here is what a real API server accepts and refuses.

use super::parse;

#[test]
fn odd_spellings_are_read() {
    let lines = [
        r".5 ; 1E+3 ; 1e-999 ; 007 ; 0x1Fu ; 0x1e+1 ; 1in[1] ; 1uin[1u] ; 1.size() ; true?.5:.5",
        r"- 9223372036854775808 ; ---1 ; !-1 ; 1--1 ; [,] ; {,} ; [1,] ; .a.B{,} ; a.if ; a.as() ; a. ?b ; a.`b-c`",
        r"'\X41\377\?\`' ; r'\' ; BR'a' ; b'é' ; ''''a''' ; 'é' // é",
        "1\x0c ; '''a\nb'''",
    ];
    for text in lines.iter().flat_map(|line| line.split(" ; ")) {
        assert!(parse(text).is_ok(), "{text}");
    }
}

#[test]
fn a_syntax_error_marks_its_place() {
    let lines = [
        (
            "number",
            "«0X1F» ; «0x» ; «1e» ; «1e3u» ; «1_0» ; «1e999» ; «18446744073709551616u» ; --«9223372036854775808»",
        ),
        ("escape", r"«'\z'» ; «'\x4'» ; «'\x+1'» ; «'\400'» ; «'\ud800'» ; «'\é'» ; «b'\u0041'»"),
        ("not closed", "«'»a ; 1 + «r'»a\nb' ; '''a'''«'»"),
        ("too early", "«» ; 1.«» ; (1«» ; a ? b«» ; // a«»"),
        ("reserved", "«if» ; .«var» ; «while»(1)"),
        ("macro", ".«has»(a.b)"),
        ("expected `==`", "a «=» 1"),
        ("name of a field", "a.«in» ; a.«true» ; a.«`»` ; A{«'b'»: 1}"),
        ("unexpected", "«+»1 ; -«!»a ; !«-»a ; rb«'a'» ; «`a`» ; a.`b`«(») ; a.?b«(») ; «é» ; 1«\u{b}» ; a«.1»"),
        ("unexpected", "[1,«,»] ; [,«1»] ; f(1,«)» ; (A)«{»} ; (a).B«{»} ; a.`B`«{»} ; a ? b «?» 1 : 2 : 3"),
    ];
    for (cause, marked) in lines.iter().flat_map(|(cause, line)| line.split(" ; ").map(move |one| (cause, one))) {
        let mut text = marked.replace(['«', '»'], "");
        let error = parse(&text).err().expect(marked);
        text.insert(error.span.end, '»');
        text.insert(error.span.start, '«');
        assert_eq!(text, marked);
        assert!(error.message.contains(cause), "{marked}: {}", error.message);
    }
}
