#if POLYGLOT_NEWTONSOFT_JSON
namespace Polyglot.Runtime.NewtonsoftJson
{
    using System.Collections.Generic;
    using System.IO;
    using System.Text.RegularExpressions;
    using global::Newtonsoft.Json;
    using Internal;

    /// <summary>Saves as JSON, through Newtonsoft.Json. A refusal is a <see cref="ModelException"/>.</summary>
    public static class JsonSaves
    {
        /// <summary>
        /// The next token of strict JSON. Newtonsoft also takes comments, bare keys, stray commas, octal numbers and
        /// half surrogate pairs, which the other languages refuse.
        /// </summary>
        private static readonly Regex Token = new Regex(
            @"\G[ \t\r\n]*(?>
                ""(?>[^""\\\x00-\x1F]+ | \\[""\\/bfnrt] | \\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}
                    | \\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})*""
                | (?>(?<number>-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?) | true | false | null)
                    (?=[ \t\r\n]*([,\]}]|\z))
                | [\[{,](?![ \t\r\n]*,) (?<!,(?=[ \t\r\n]*[\]}])) | [\]}:] | (?<end>\z))",
            RegexOptions.IgnorePatternWhitespace | RegexOptions.ExplicitCapture);

        /// <summary>The object, and all that it points at.</summary>
        public static string ToJson(this DataObject source, bool indented = false)
        {
            using var text = new StringWriter();
            using var writer = new JsonTextWriter(text);
            writer.Formatting = indented ? Formatting.Indented : Formatting.None;
            Write(writer, source.ToDocument());
            return text.ToString();
        }

        /// <inheritdoc cref="Saves.LoadDocument"/>
        public static void LoadJson(this DataObject target, string json, bool patch = false) =>
            target.LoadDocument(Parse(json), patch);

        /// <summary>Reads strict JSON, such as for `Schema.FromDocument`.</summary>
        public static Document Parse(string json)
        {
            json = JsonText.Content(json);
            var numbers = new Queue<Document>();
            for (Match token = Token.Match(json); !token.Groups["end"].Success; token = token.NextMatch())
            {
                if (!token.Success) throw ModelException.Damaged("it is not strict JSON");
                if (token.Groups["number"] is { Success: true } number)
                    numbers.Enqueue(JsonText.ParseNumber(number.Value));
            }
            using var reader = new JsonTextReader(new StringReader(json))
            {
                DateParseHandling = DateParseHandling.None,
                MaxDepth = Document.MaxDepth,
            };
            try
            {
                Next(reader);
                Document document = Read(reader, numbers);
                return reader.Read() ? throw ModelException.Damaged("text follows its end") : document;
            }
            catch (JsonException error)
            {
                throw ModelException.Damaged(error.Message);
            }
        }

        private static JsonToken Next(JsonReader reader) =>
            reader.Read() ? reader.TokenType : throw ModelException.Damaged("it ends early");

        private static Document Read(JsonReader reader, Queue<Document> numbers)
        {
            switch (reader.TokenType)
            {
                case JsonToken.StartObject:
                    var entries = new Entries();
                    while (Next(reader) != JsonToken.EndObject)
                    {
                        var key = (string)reader.Value;
                        Next(reader);
                        entries.Add(key, Read(reader, numbers));
                    }
                    return Document.Map(entries.Distinct());
                case JsonToken.StartArray:
                    var items = new List<Document>();
                    while (Next(reader) != JsonToken.EndArray) items.Add(Read(reader, numbers));
                    return Document.List(items);
                case JsonToken.String: return Document.String((string)reader.Value);
                case JsonToken.Integer or JsonToken.Float: return numbers.Dequeue();
                case JsonToken.Boolean: return Document.Bool((bool)reader.Value);
                case JsonToken.Null: return default;
                default: throw ModelException.Damaged("a value is missing");
            }
        }

        private static void Write(JsonWriter writer, Document document)
        {
            if (document.Entries != null)
            {
                writer.WriteStartObject();
                foreach (KeyValuePair<string, Document> entry in document.Entries)
                {
                    writer.WritePropertyName(entry.Key);
                    Write(writer, entry.Value);
                }
                writer.WriteEndObject();
            }
            else if (document.Items != null)
            {
                writer.WriteStartArray();
                foreach (Document item in document.Items) Write(writer, item);
                writer.WriteEndArray();
            }
            else if (JsonText.StringOf(document) is string text) writer.WriteValue(text);
            else writer.WriteRawValue(JsonText.Literal(document));
        }
    }
}
#endif
