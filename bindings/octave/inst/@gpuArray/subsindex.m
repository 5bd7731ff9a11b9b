function index = subsindex (g)
  index = gather (g);
  if (islogical (index))
    index = find (index);
  end
  index = double (index) - 1;
end
