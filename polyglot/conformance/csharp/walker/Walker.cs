using System;
using System.Collections.Generic;
using System.IO;
using System.Text;
using Polyglot.Runtime;
using Polyglot.Runtime.Internal;

/// <summary>Reads one package through the public generated API, and gives the readings as lines of JSON.</summary>
/// <remarks>
/// The harness calls it through pythonnet. It is also a program: `verdict`, `view`, `object` or `answer`, then package
/// files. Questions come on standard input, one a line. The other half of the class is generated from the schema.
/// </remarks>
public sealed partial class PolyglotWalker
{
    private const int BatchSize = 1 << 18;

    private readonly Json _json = new Json();
    private readonly Kind[] _kinds = Kinds();
    private readonly Converter _converter = new Converter();
    private readonly Dictionary<DataObject, string> _paths = new Dictionary<DataObject, string>();
    private readonly Dictionary<Type, string> _typeNames = new Dictionary<Type, string>();
    private IEnumerator<byte[]> _batches;

    public static int Main(string[] arguments)
    {
        if (arguments.Length < 2 || Array.IndexOf(new[] { "verdict", "view", "object", "answer" }, arguments[0]) < 0)
        {
            Console.Error.WriteLine("usage: verdict|view|object|answer PACKAGE...");
            return 2;
        }
        using Stream output = Console.OpenStandardOutput();
        string questions = arguments[0] == "answer" ? Console.In.ReadToEnd() : null;
        foreach (string path in arguments.AsSpan(1))
        {
            var walker = new PolyglotWalker();
            byte[] verdict = walker.Open(path, null, null);
            if (arguments[0] == "verdict") output.Write(verdict);
            else if (walker.Package is null)
            {
                Console.Error.Write(Encoding.UTF8.GetString(verdict));
                return 1;
            }
            else if (questions != null) output.Write(walker.Answer(questions));
            else foreach (byte[] batch in walker.Batches(arguments[0] == "object")) output.Write(batch);
        }
        return 0;
    }

    /// <summary>Returns the verdict: `["ok", ""]`, or the reason and the message.</summary>
    public byte[] Open(string path, string[] patches, string[] dependencies)
    {
        string reason = "ok", message = "";
        try
        {
            OpenFile(path, patches, dependencies);
        }
        catch (PackageException error)
        {
            reason = error.Reason == Reason.NotAPackage ? "not_a_package" : error.Reason.ToString().ToLowerInvariant();
            message = error.Message;
        }
        Pair(reason, message);
        _json.EndLine();
        return _json.Take();
    }

    /// <summary>The next lines of `[path, type, reading]`, or null after the last.</summary>
    public byte[] NextBatch(bool asObjects)
    {
        _batches ??= Batches(asObjects).GetEnumerator();
        return _batches.MoveNext() ? _batches.Current : null;
    }

    /// <summary>The view with a path, as exactly this struct's type, or its object.</summary>
    public object Sample(int type, byte[] path, bool asObject)
    {
        ObjectView view = Package.Find(path);
        return asObject ? _kinds[type].ToObject(view, _converter) : _kinds[type].Box(view);
    }

    /// <summary>The path of the view that an object came from.</summary>
    public string PathOf(DataObject target) => _paths[target];

    /// <summary>A line for each line. Each is asked with strings and with UTF-8, and the two must agree.</summary>
    public byte[] Answer(string questions)
    {
        using var answers = new MemoryStream();
        foreach (string line in questions.Split('\n', StringSplitOptions.RemoveEmptyEntries))
        {
            byte[] answer = Answer(new Question(line, false)), other = Answer(new Question(line, true));
            if (!answer.AsSpan().SequenceEqual(other))
            {
                _json.Put(
                    $"{Encoding.UTF8.GetString(answer)} by string, and {Encoding.UTF8.GetString(other)} by UTF-8");
                _json.EndLine();
                answer = _json.Take();
            }
            answers.Write(answer);
        }
        return answers.ToArray();
    }

    private static T Cast<T>(ObjectView any) where T : struct, IView<T> => any.TryCast(out T view) ? view : default;

    private IEnumerable<byte[]> Batches(bool asObjects)
    {
        var listed = new List<ObjectView>[_kinds.Length];
        for (int type = 0; type < _kinds.Length; type++) _kinds[type].List(this, listed[type] = new List<ObjectView>());
        if (asObjects) ConvertAll(listed);
        for (int type = 0; type < _kinds.Length; type++)
        {
            foreach (ObjectView view in listed[type])
            {
                Row(_kinds[type], view, asObjects);
                if (_json.Length >= BatchSize) yield return _json.Take();
            }
        }
        yield return _json.Take();
    }

    private void ConvertAll(List<ObjectView>[] listed)
    {
        int failures = 0;
        for (int type = 0; type < _kinds.Length; type++)
        {
            _typeNames[_kinds[type].Class] = _kinds[type].Name;
            foreach (ObjectView view in listed[type])
            {
                // What throws may be another object, which this one leads to. That one is left unfinished, and so
                // differs in its own row; the next try goes on after it.
                for (bool isDone = false; !isDone;)
                {
                    try
                    {
                        _paths[_kinds[type].ToObject(view, _converter)] = view.Path;
                        isDone = true;
                    }
                    catch (Exception)
                    {
                        isDone = ++failures > Package.Count;
                    }
                }
            }
        }
    }

    /// <summary>A field that throws has the error as its reading.</summary>
    private void Row(Kind kind, ObjectView view, bool asObject)
    {
        DataObject owned = null;
        _json.Begin();
        _json.Put(Package.PathOf(view));
        _json.Put(kind.Name);
        _json.Begin();
        for (int field = 0; field < kind.FieldCount; field++)
        {
            int start = _json.Length;
            try
            {
                if (asObject) kind.ReadObject(this, owned ??= kind.ToObject(view, _converter), field);
                else kind.ReadView(this, view, field);
            }
            catch (Exception error)
            {
                _json.Length = start;
                _json.Error(error);
            }
        }
        _json.End();
        _json.End();
        _json.EndLine();
    }

    private byte[] Answer(Question question)
    {
        try
        {
            switch (question.Word())
            {
                case "find": Pointer(_kinds[question.Integer()].Find(this, question)); break;
                case "lookup": Lookup((int)question.Integer(), question.Word() == "range", question); break;
                case "field":
                    _kinds[question.Integer()].Ask(
                        this, Package.Find(question.Bytes()), (int)question.Integer(), question);
                    break;
                case "fixed":
                    Arithmetic(Fixed.FromMillionths(question.Integer()), Fixed.FromMillionths(question.Integer()));
                    break;
                default: throw new FormatException("no such question");
            }
        }
        catch (Exception error)
        {
            _json.Length = 0;
            _json.Error(error);
        }
        _json.EndLine();
        return _json.Take();
    }

    private void Arithmetic(Fixed a, Fixed b)
    {
        _json.Begin();
        foreach (Fixed result in new[] { a + b, a - b, a * b, a / b, -a }) _json.Put(result);
        _json.Put(Fixed.Parse(a.ToString()) == a ? a.ToString() : $"{a}, which parses to another value");
        _json.End();
    }

    private void Paths<T>(Matches<T> matches, Func<T, ObjectView> untyped) where T : struct, IView<T>
    {
        _json.Begin();
        foreach (T view in matches) _json.Put(untyped(view).Path);
        _json.End();
    }

    private void Paths(bool found, ObjectView view)
    {
        _json.Begin();
        if (found) _json.Put(view.Path);
        _json.End();
    }

    private void Pointer(ObjectView target)
    {
        if (target.IsNull) _json.Null();
        else Pair(
            Package.PathOf(target) ?? throw new InvalidOperationException("the target is no object"), target.TypeName);
    }

    private void Pointer(DataObject target)
    {
        if (target is null) _json.Null();
        else Pair(_paths[target], _typeNames[target.GetType()]);
    }

    private void Pair(string first, string second)
    {
        _json.Begin();
        _json.Put(first);
        _json.Put(second);
        _json.End();
    }

    /// <summary>The entries of an object's map, in the order of the package.</summary>
    private static List<KeyValuePair<TKey, TValue>> InOrder<TKey, TValue>(
        IDictionary<TKey, TValue> map, Comparison<TKey> compare)
    {
        var entries = new List<KeyValuePair<TKey, TValue>>(map);
        entries.Sort((a, b) => compare(a.Key, b.Key));
        return entries;
    }

    private static List<T> Thawed<T>(ModelList<Frozen<T>> list) where T : class =>
        new List<Frozen<T>>(list).ConvertAll(item => item.Copy());

    private static Dictionary<TKey, T> Thawed<TKey, T>(ModelMap<TKey, Frozen<T>> map) where T : class
    {
        var copies = new Dictionary<TKey, T>();
        foreach (KeyValuePair<TKey, Frozen<T>> entry in map) copies.Add(entry.Key, entry.Value.Copy());
        return copies;
    }

    private static int CompareText(string a, string b, bool folds) =>
        TextKey.Compare(Encoding.UTF8.GetBytes(a), Encoding.UTF8.GetBytes(b), folds);

    /// <summary>The typed calls for one struct.</summary>
    private abstract class Kind
    {
        public string Name;
        public Type Class;
        public int FieldCount;

        /// <summary>Adds the objects of exactly this struct.</summary>
        public abstract void List(PolyglotWalker w, List<ObjectView> views);

        public abstract ObjectView Find(PolyglotWalker w, Question q);

        public abstract object Box(ObjectView any);

        public abstract DataObject ToObject(ObjectView any, Converter converter);

        public abstract void ReadView(PolyglotWalker w, ObjectView any, int field);

        public abstract void ReadObject(PolyglotWalker w, DataObject any, int field);

        /// <summary>Answers a question about a map or a curve.</summary>
        public abstract void Ask(PolyglotWalker w, ObjectView any, int field, Question q);
    }
}
