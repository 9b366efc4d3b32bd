"""The C# side of the harness: finding .NET, compiling, and reading through pythonnet."""
