% What gpuDevice returns.  Device is the name that BROOK_DEVICE takes.
classdef BrookDevice
  properties (SetAccess = private)
    Name
    Index
    Device
    ComputeCapability = '';
    MultiprocessorCount = 1;
    TotalMemory = NaN;
    SupportsDouble = true;
    DeviceSupported = true;
    DeviceAvailable = true;
  end

  properties (Dependent, SetAccess = private)
    AvailableMemory
    DeviceSelected
  end

  methods
    function d = BrookDevice (record, index)
      d.Name = record.model;
      d.Index = index;
      d.Device = record.name;
      if (isfield (record, 'memory_bytes'))
        d.TotalMemory = record.memory_bytes;
      end
      if (isfield (record, 'multiprocessors'))
        d.MultiprocessorCount = record.multiprocessors;
        d.ComputeCapability = regexprep (record.architecture, '^sm_(\d+)(\d)$', '$1.$2');
      elseif (isfield (record, 'threads'))
        d.MultiprocessorCount = record.threads;
      end
    end

    function tf = get.DeviceSelected (d)
      tf = strcmp (__brook__ ('device').name, d.Device);
    end

    function bytes = get.AvailableMemory (d)
      bytes = d.TotalMemory - d.DeviceSelected * __brook__ ('device').bytes;
    end

    function wait (d)
      if (d.DeviceSelected)
        __brook__ ('wait');
      end
    end

    function reset (d)
      if (d.DeviceSelected)
        __brook__ ('select', d.Device);
      end
    end

    function disp (d)
      for name = {'Name', 'Index', 'Device', 'ComputeCapability', 'MultiprocessorCount', ...
                  'TotalMemory', 'AvailableMemory', 'SupportsDouble', 'DeviceSelected'}
        printf ('%21s: %s\n', name{1}, num2str (d.(name{1})));
      end
    end
  end
end
