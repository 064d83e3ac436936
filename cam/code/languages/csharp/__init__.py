"""C#."""

from cam.code.languages.conditionals import flatten
from cam.code.languages.csharp.definitions import CSharpWalker
from cam.code.languages.csharp.rules import CSharpRules
from cam.code.languages.language import Language

LANGUAGES = {"csharp": Language("csharp", CSharpWalker, CSharpRules(), flatten)}
