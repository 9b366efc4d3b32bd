namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>One load of a save. What existed before is changed only after all of the save was read.</summary>
    internal sealed class Loader
    {
        private readonly Catalog _catalog;
        private readonly ValueReader _reader = new ValueReader();
        private readonly TreeLoader _trees;

        public Loader(Catalog catalog)
        {
            _catalog = catalog;
            _trees = new TreeLoader(_reader, resets: false);
        }

        /// <summary>A new object. With no type asked for, the save must name one.</summary>
        public DataObject Create(TypeDescription asked, Document save)
        {
            TypeDescription type = TypeOf(save, asked);
            DataObject made = _catalog.Create(type.Struct.Id);
            ReadObjects(made, type, save);
            Fill(made, type, save);
            _trees.Finish(null);
            return made;
        }

        /// <summary>`applied` is called once the changes are made, before any listener.</summary>
        public void Load(DataObject target, Document save, bool patch, Action applied = null)
        {
            TypeDescription type = Fields.TypeOf(target), saved = TypeOf(save, type);
            if (saved != type) throw _reader.Place.Unfit($"it is of {saved}, not of {type}");
            ReadObjects(target, type, save);
            if (type.IsModel) _trees.Plan((ModelNode)target, save.Find("data"), patch);
            else
            {
                DataObject start = patch ? target : _catalog.Create(type.Struct.Id);
                Fields.Store(target, _reader.ReadFields(type, save.Find("data"), start, patch));
            }
            _trees.Finish(applied);
        }

        private TypeDescription TypeOf(Document envelope, TypeDescription asked)
        {
            _reader.EntriesOf(envelope);
            if (envelope.Find("type") is Document name) return _reader.ReadType(_catalog, name, asked);
            return asked ?? throw _reader.Place.Unfit("it names no type");
        }

        /// <summary>All are made before any is filled, so pointers need no recursion.</summary>
        private void ReadObjects(DataObject first, TypeDescription firstType, Document save)
        {
            _reader.Targets.Add((first, firstType));
            if (firstType.IsModel || save.Find("objects") is not Document objects) return;
            _reader.Place.Enter("objects");
            List<Document> envelopes = objects.Items ?? throw _reader.Place.Unfit("it must be a list");
            for (int i = 0; i < envelopes.Count; i++)
            {
                _reader.Place.Enter(i);
                TypeDescription type = TypeOf(envelopes[i], null);
                _reader.Targets.Add((_catalog.Create(type.Struct.Id), type));
                _reader.Place.Leave();
            }
            for (int i = 0; i < envelopes.Count; i++)
            {
                _reader.Place.Enter(i);
                Fill(_reader.Targets[i + 1].Object, _reader.Targets[i + 1].Type, envelopes[i]);
                _reader.Place.Leave();
            }
            _reader.Place.Leave();
        }

        private void Fill(DataObject made, TypeDescription type, Document envelope)
        {
            if (type.IsModel) _trees.Fill((ModelNode)made, envelope.Find("data"), 1);
            else Fields.Store(made, _reader.ReadFields(type, envelope.Find("data"), made, patch: false));
        }
    }
}
