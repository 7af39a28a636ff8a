//! The members of `Character` that ask for a property from the Unicode database.

use std::sync::LazyLock;

use clj_runtime::{Result, Value, members, number};
use regex_syntax::hir::{Class, HirKind};
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::character::{convert, digit, is_ignorable, scalar, test, upper};

/// The test for a class of characters, in the syntax of regular expressions.
macro_rules! within {
    ($class:literal) => {
        |c| {
            static RANGES: LazyLock<Vec<(char, char)>> = LazyLock::new(|| ranges_of($class));
            RANGES.get(RANGES.partition_point(|range| range.1 < c)).is_some_and(|range| range.0 <= c)
        }
    };
}

fn ranges_of(class: &str) -> Vec<(char, char)> {
    match regex_syntax::parse(class).map(|pattern| pattern.into_kind()) {
        Ok(HirKind::Class(Class::Unicode(class))) => class.iter().map(|it| (it.start(), it.end())).collect(),
        _ => Vec::new(),
    }
}

/// Declares Java's number for each general category.
macro_rules! categories {
    ($($name:ident = $code:literal, $category:ident;)*) => {
        fn category_code(c: char) -> i32 {
            match c.general_category() {
                $(GeneralCategory::$category => $code,)*
            }
        }

        #[members]
        impl java::lang::Character {
            $(const $name: i8 = $code;)*
        }
    };
}

categories! {
    UNASSIGNED = 0, Unassigned;
    UPPERCASE_LETTER = 1, UppercaseLetter;
    LOWERCASE_LETTER = 2, LowercaseLetter;
    TITLECASE_LETTER = 3, TitlecaseLetter;
    MODIFIER_LETTER = 4, ModifierLetter;
    OTHER_LETTER = 5, OtherLetter;
    NON_SPACING_MARK = 6, NonspacingMark;
    ENCLOSING_MARK = 7, EnclosingMark;
    COMBINING_SPACING_MARK = 8, SpacingMark;
    DECIMAL_DIGIT_NUMBER = 9, DecimalNumber;
    LETTER_NUMBER = 10, LetterNumber;
    OTHER_NUMBER = 11, OtherNumber;
    SPACE_SEPARATOR = 12, SpaceSeparator;
    LINE_SEPARATOR = 13, LineSeparator;
    PARAGRAPH_SEPARATOR = 14, ParagraphSeparator;
    CONTROL = 15, Control;
    FORMAT = 16, Format;
    PRIVATE_USE = 18, PrivateUse;
    SURROGATE = 19, Surrogate;
    DASH_PUNCTUATION = 20, DashPunctuation;
    START_PUNCTUATION = 21, OpenPunctuation;
    END_PUNCTUATION = 22, ClosePunctuation;
    CONNECTOR_PUNCTUATION = 23, ConnectorPunctuation;
    OTHER_PUNCTUATION = 24, OtherPunctuation;
    MATH_SYMBOL = 25, MathSymbol;
    CURRENCY_SYMBOL = 26, CurrencySymbol;
    MODIFIER_SYMBOL = 27, ModifierSymbol;
    OTHER_SYMBOL = 28, OtherSymbol;
    INITIAL_QUOTE_PUNCTUATION = 29, InitialPunctuation;
    FINAL_QUOTE_PUNCTUATION = 30, FinalPunctuation;
}

const SURROGATE_CODE: i32 = 19;

/// What `getNumericValue` gives for a fraction.
const NOT_WHOLE: i32 = -2;

/// The value of a numeral that is no digit, where its compatibility form spells it out.
fn spelled_value(c: char) -> Option<i32> {
    const ROMAN: [i32; 16] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 50, 100, 500, 1000];
    let spelling: String = std::iter::once(c).nfkd().collect();
    match c {
        '\u{2160}'..='\u{217f}' => Some(ROMAN[c as usize % 16]),
        // Zero thirds, and the numerator one.
        '\u{2189}' => Some(0),
        '\u{215f}' => Some(1),
        _ if spelling.contains('\u{2044}') => Some(NOT_WHOLE),
        _ => spelling.trim_matches(['(', ')', '.', ',']).parse().ok(),
    }
}

fn title(c: char) -> char {
    match c {
        // Each digraph has its upper, title and lower case in a row.
        '\u{1c4}'..='\u{1cc}' => char::from_u32(c as u32 - (c as u32 - 0x1c4) % 3 + 1).unwrap_or(c),
        '\u{1f1}'..='\u{1f3}' => '\u{1f2}',
        // Georgian has capitals, but starts no word with one.
        '\u{10d0}'..='\u{10ff}' => c,
        _ => upper(c),
    }
}

#[members(pure)]
impl java::lang::Character {
    fn get_type(c: &Value) -> Result<i32> {
        let is_surrogate = (0xd800..0xe000).contains(&number::to_int(c)?);
        Ok(scalar(c)?.map_or(if is_surrogate { SURROGATE_CODE } else { 0 }, category_code))
    }

    fn get_numeric_value(c: &Value) -> Result<i32> {
        match (digit(c, 36)?, scalar(c)?.filter(|c| c.is_numeric())) {
            (-1, Some(numeral)) => spelled_value(numeral)
                .ok_or_else(|| clj_host::not_available(format_args!("The numeric value of {numeral}"))),
            (value, _) => Ok(value),
        }
    }

    fn to_title_case(c: &Value) -> Result<Value> {
        convert(c, title)
    }

    fn is_identifier_ignorable(c: &Value) -> Result<bool> {
        test(c, is_ignorable)
    }

    fn is_unicode_identifier_start(c: &Value) -> Result<bool> {
        test(c, within!(r"[\p{ID_Start}\u{2e2f}]"))
    }

    fn is_unicode_identifier_part(c: &Value) -> Result<bool> {
        Ok(test(c, within!(r"[\p{ID_Continue}\u{2e2f}]"))? || test(c, is_ignorable)?)
    }

    fn is_ideographic(c: &Value) -> Result<bool> {
        test(c, within!(r"\p{Ideographic}"))
    }

    fn is_mirrored(c: &Value) -> Result<bool> {
        test(c, within!(r"\p{Bidi_Mirrored}"))
    }

    fn is_emoji(c: &Value) -> Result<bool> {
        test(c, within!(r"\p{Emoji}"))
    }

    fn is_emoji_component(c: &Value) -> Result<bool> {
        test(c, within!(r"\p{Emoji_Component}"))
    }

    fn is_emoji_modifier(c: &Value) -> Result<bool> {
        test(c, within!(r"\p{Emoji_Modifier}"))
    }

    fn is_emoji_modifier_base(c: &Value) -> Result<bool> {
        test(c, within!(r"\p{Emoji_Modifier_Base}"))
    }

    fn is_emoji_presentation(c: &Value) -> Result<bool> {
        test(c, within!(r"\p{Emoji_Presentation}"))
    }

    fn is_extended_pictographic(c: &Value) -> Result<bool> {
        test(c, within!(r"\p{Extended_Pictographic}"))
    }
}
