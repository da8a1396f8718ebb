//! What `Start-Process` starts.

use super::parameters::{Parameters, Signature, Value};
use crate::context::Dialect;
use crate::effect::Word;
use crate::quote::quote_for;

#[rustfmt::skip]
const START_PROCESS: Signature = Signature {
    positional: &["filepath", "argumentlist"],
    with_value: &[
        "args", "workingdirectory", "windowstyle", "verb", "redirectstandardoutput",
        "redirectstandarderror",
    ],
    switches: &["wait", "nonewwindow", "passthru"],
};

/// A line of PowerShell that runs the same program, if that is known.
///
/// The cmdlet joins its list of arguments with spaces, and the program parts them again.
pub fn as_code(args: &[Value]) -> Option<String> {
    let parameters = Parameters::bind(args, &START_PROCESS)?;
    let mut code = String::new();
    if let Some(folder) = parameters.value("workingdirectory") {
        code += &format!("Set-Location {}; ", quoted(folder));
    }
    code += &format!("& {}", quoted(parameters.value("filepath")?));
    for word in parameters.values("argumentlist").or(parameters.values("args")).unwrap_or_default()
    {
        code += &format!(" {}", word.known().unwrap_or(UNKNOWN_VALUE));
    }
    Some(code)
}

/// A variable that nothing sets.
const UNKNOWN_VALUE: &str = "$_unknown";

fn quoted(word: &Word) -> String {
    match word.known() {
        Some(text) => quote_for(Dialect::PowerShell, text).into_owned(),
        None => UNKNOWN_VALUE.to_owned(),
    }
}
