namespace Polyglot.Runtime
{
    /// <summary>Where `polyglot serve` runs, and what to follow. The groups are those of the generated code.</summary>
    public sealed class LiveOptions
    {
        /// <summary>The address that the server prints.</summary>
        public string Url { get; set; } = "http://127.0.0.1:5556";

        /// <summary>The package's name in the project.</summary>
        public string PackageName { get; set; } = "main";

        /// <summary>The build configuration.</summary>
        public string Config { get; set; } = "Default";

        /// <summary>Empty for the texts as they are written.</summary>
        public string Locale { get; set; } = "";

        /// <summary>The secret of one of the server's tokens, if it has any.</summary>
        public string Token { get; set; } = "";

        /// <summary>What the editor calls this program.</summary>
        public string Name { get; set; } = "C# program";
    }
}
