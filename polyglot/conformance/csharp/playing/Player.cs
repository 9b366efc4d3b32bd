#if NET
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using Polyglot.Runtime;
using Polyglot.Runtime.Internal;
using Polyglot.Runtime.SystemTextJson;

/// <summary>Plays one script of polyglot/conformance/model/protocol.py.</summary>
public sealed partial class PolyglotPlayer
{
    private readonly List<ModelNode> _nodes = new();
    private readonly Dictionary<ModelNode, int> _numbers = new();
    private readonly List<IDisposable> _bindings = new();
    private readonly List<Replicator> _replicators = new();
    private readonly List<Replica> _replicas = new();
    private List<Document> _entries;
    private Type _schema;
    private Catalog _catalog;
    private PackageBase _package;

    private PackageBase Package => _package ?? throw new Absent();

    /// <summary>Gives the trace. The script comes in hexadecimal.</summary>
    public byte[] Play(string project, string script)
    {
        _schema = typeof(PolyglotPlayer).Assembly.GetType(project + ".Schema", true);
        _catalog = ((SchemaInfo)_schema.GetField("Info", Anywhere).GetValue(null)).Catalog;
        var trace = new List<Document>();
        foreach (Document operation in Document.FromBytes(Convert.FromHexString(script)).Items)
        {
            _entries = new List<Document>();
            Run(operation);
            trace.Add(Document.List(_entries));
        }
        return Document.List(trace).ToBytes();
    }

    private static T Numbered<T>(List<T> all, Document number) =>
        number.Bits < (ulong)all.Count ? all[(int)number.Bits] : throw new Absent();

    private static int Keep<T>(List<T> all, T made)
    {
        all.Add(made);
        return all.Count - 1;
    }

    private static string[] Texts(Document list) => list.Items.Select(item => item.Text).ToArray();

    private static Document Parsed(Document save) =>
        save.Bytes is null ? JsonSaves.Parse(save.Text) : Document.FromBytes(save.Bytes);

    private static object Saved(DataObject one, Document format) =>
        format.Text == "json" ? new JsonResult { Text = one.ToJson() } : one.ToBytes();

    private void Run(Document operation)
    {
        try
        {
            object result = Do(operation.Items[0].Text, operation.Items);
            if (result is JsonResult json) Note("json", json.Text);
            else Note("ok", result);
        }
        catch (ModelException error)
        {
            string reason = error.Reason == ModelReason.ReadOnly ? "readonly" : error.Reason.ToString();
            Note("error", System.Text.Json.JsonNamingPolicy.SnakeCaseLower.ConvertName(reason));
        }
        catch (Thrown thrown)
        {
            Note("thrown", thrown.Binding);
        }
        catch (Absent)
        {
            Note("absent");
        }
    }

    private void Note(params object[] parts) => _entries.Add(Traced(parts));

    private Document Traced(object result) => result switch
    {
        null => default,
        Document document => document,
        string text => Document.String(text),
        int number => Document.Signed(number),
        ulong number => Document.Unsigned(number),
        byte[] bytes => Document.Blob(bytes),
        ModelNode node => Document.Signed(NumberOf(node)),
        _ => Document.List(((IEnumerable)result).Cast<object>().Select(Traced).ToList()),
    };

    private int NumberOf(ModelNode node)
    {
        if (!_numbers.ContainsKey(node))
            foreach (ModelNode one in node.Top().Subtree())
                if (_numbers.TryAdd(one, _nodes.Count)) _nodes.Add(one);
        return _numbers[node];
    }

    /// <summary>The operations whose first argument is no node.</summary>
    private object Do(string name, List<Document> a)
    {
        switch (name)
        {
            case "new": return _catalog.Create(_catalog.TypeNames.Find(a[1].Text).Struct.Id);
            case "deferred": using (ModelEvent.Deferred()) a[1].Items.ForEach(Run); return null;
            case "unbind": Numbered(_bindings, a[1]).Dispose(); return null;
            case "package":
                _package = (PackageBase)_schema.GetMethod("Open", new[] { typeof(byte[]) })
                    .Invoke(null, new object[] { a[1].Bytes });
                return null;
            case "convert": return View(a[1].Text).ToObject();
            case "from_save": return Create(a[1], a[2]);
            case "snapshot": return Numbered(_replicators, a[1]).Snapshot();
            case "delta": return Numbered(_replicators, a[1]).Delta();
            case "apply": Numbered(_replicas, a[1]).Apply(a[2].Bytes); return null;
            case "export": return Saved(View(a[2].Text).ToObject(), a[3]);
            case "reload":
                DataObject made = Create(a[1], a[2]);
                if (!a[3].IsNull) made.LoadDocument(Parsed(a[3]), a[4].Bits != 0);
                return Saved(made, a[5]);
            default: return Do(name, Numbered(_nodes, a[1]), a);
        }
    }

    private object Do(string name, ModelNode node, List<Document> a)
    {
        switch (name)
        {
            case "where":
                return new object[] { node.Parent, node.Root, node.Key, node.Collection, node.FullKey, node.Path };
            case "nodes": return node.Subtree();
            case "descend": return node.Descend(a[2].Text);
            case "copy": return node.Copy();
            case "reset": node.Reset(); return null;
            case "assign": node.Assign(Numbered(_nodes, a[2])); return null;
            case "flush": node.Flush(); return null;
            case "unlocked": using (Scopes.Unlock(node)) a[2].Items.ForEach(Run); return null;
            case "bind": return Bind(a[3], (listener, now) => node.Bind(a[2].Text, listener, now));
            case "attach": node.AttachPackage(Package); return null;
            case "validate": return node.Validate().Select(one => new[] { one.Path, one.Field, one.Key });
            case "hash": return node.ContentHash(Texts(a[2]));
            case "save": return Saved(node, a[2]);
            case "load": node.LoadDocument(Parsed(a[2]), a[3].Bits != 0); return null;
            case "replicator": return Keep(_replicators, new Replicator(node, Texts(a[2])));
            case "replica": return Keep(_replicas, new Replica(node));
            default: return Do(name, node, node.Describe().Field(a[2].Text), a);
        }
    }

    private DataObject Create(Document type, Document save) =>
        new Loader(_catalog).Create(_catalog.TypeNames.Find(type.Text), Parsed(save));

    private ObjectView View(string path) => Package.Find(path) is { IsNull: false } view ? view : throw new Absent();

    private int Bind(Document listener, Func<Action<ModelEvent>, bool, IDisposable> bind)
    {
        int number = _bindings.Count;
        ulong times = listener.Items[1].Bits;
        void Hear(ModelEvent sent)
        {
            Document target = Traced(sent.Target), current = Traced(sent.Current);
            bool stores = sent.Field?.HasStorage == true;
            Document previous = stores ? Written(sent.Field, Stored(sent, "Previous")) : default;
            Document value = stores ? Written(sent.Field, Stored(sent, "Value")) : default;
            Note("event", number, sent.Name, target, current, sent.Field?.Name, previous, value);
            if (times == 0) return;
            times--;
            listener.Items[2].Items.ForEach(Run);
            switch (listener.Items[3].Text)
            {
                case "stop": sent.Stop(); break;
                case "stop_now": sent.StopNow(); break;
                case "throw": throw new Thrown { Binding = number };
            }
        }
        return Keep(_bindings, bind(Hear, listener.Items[0].Bits != 0));
    }

    private sealed class JsonResult
    {
        public string Text;
    }

    private sealed class Absent : Exception
    {
    }

    private sealed class Thrown : Exception
    {
        public int Binding;
    }
}
#endif
