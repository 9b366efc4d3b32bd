#if NET || POLYGLOT_SYSTEM_TEXT_JSON
namespace Polyglot.Runtime.SystemTextJson
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Text;
    using System.Text.Json;
    using Internal;

    /// <summary>Saves as JSON, through System.Text.Json. A refusal is a <see cref="ModelException"/>.</summary>
    public static class JsonSaves
    {
        /// <summary>The object, and all that it points at.</summary>
        public static string ToJson(this DataObject source, bool indented = false)
        {
            using var stream = new MemoryStream();
            using (var writer = new Utf8JsonWriter(stream, new JsonWriterOptions { Indented = indented }))
                Write(writer, source.ToDocument());
            return Encoding.UTF8.GetString(stream.GetBuffer(), 0, (int)stream.Length);
        }

        /// <inheritdoc cref="Saves.LoadDocument"/>
        public static void LoadJson(this DataObject target, string json, bool patch = false) =>
            target.LoadDocument(Parse(json), patch);

        /// <summary>Reads strict JSON, such as for `Schema.FromDocument`.</summary>
        public static Document Parse(string json)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(JsonText.Content(json));
            try
            {
                using var parsed = JsonDocument.Parse(bytes, new JsonDocumentOptions { MaxDepth = Document.MaxDepth });
                return Read(parsed.RootElement);
            }
            catch (Exception error) when (error is JsonException or InvalidOperationException)
            {
                throw ModelException.Damaged(error.Message);
            }
        }

        private static Document Read(JsonElement element)
        {
            switch (element.ValueKind)
            {
                case JsonValueKind.Object:
                    var entries = new Entries();
                    foreach (JsonProperty entry in element.EnumerateObject())
                        entries.Add(entry.Name, Read(entry.Value));
                    return Document.Map(entries.Distinct());
                case JsonValueKind.Array:
                    var items = new List<Document>();
                    foreach (JsonElement item in element.EnumerateArray()) items.Add(Read(item));
                    return Document.List(items);
                case JsonValueKind.String: return Document.String(element.GetString());
                case JsonValueKind.Number: return JsonText.ParseNumber(element.GetRawText());
                case JsonValueKind.Null: return default;
                default: return Document.Bool(element.GetBoolean());
            }
        }

        private static void Write(Utf8JsonWriter writer, Document document)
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
            else if (JsonText.StringOf(document) is string text) writer.WriteStringValue(text);
            else writer.WriteRawValue(JsonText.Literal(document), skipInputValidation: true);
        }
    }
}
#endif
