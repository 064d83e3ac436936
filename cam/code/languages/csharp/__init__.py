"""C#."""

from cam.code.language import Language
from cam.code.languages.conditionals import flatten
from cam.code.languages.csharp.definitions import CSharpWalker
from cam.code.languages.csharp.rules import CSharpRules

LANGUAGES = {"csharp": Language("csharp", CSharpWalker, CSharpRules(), flatten)}
