# win_stat.

function Get-EpochSeconds([DateTime]$Utc) {
  ($Utc - [DateTime]::new(1970, 1, 1)).TotalSeconds
}

# Links are not followed, and what may not be listed counts as empty.
function Get-FolderSize([IO.DirectoryInfo]$Folder) {
  [long]$size = 0
  try { $entries = $Folder.GetFileSystemInfos() } catch [UnauthorizedAccessException] { return $size }
  foreach ($entry in $entries) {
    if (Test-Link $entry) { continue }
    $size += if ($entry -is [IO.DirectoryInfo]) { Get-FolderSize $entry } else { $entry.Length }
  }
  $size
}

function Get-Owner([string]$Path) {
  try { [string](Get-Acl -LiteralPath $Path).Owner } catch { $null }  # Not everybody may ask.
}

function Add-LinkFields([IO.FileSystemInfo]$Entry, $Stat) {
  $type = $Entry.LinkType
  $Stat.islnk = $type -eq 'SymbolicLink'
  $Stat.isjunction = $type -eq 'Junction'
  if (Test-Link $Entry) {
    $Stat.lnk_target = [string]@($Entry.Target)[0]
    $Stat.lnk_source = Get-LinkDestination $Entry
  }
  # For a hard link, Windows PowerShell lists the file's other names as its targets.
  $Stat.hlnk_targets = @(if ($type -eq 'HardLink') { foreach ($name in $Entry.Target) { [string]$name } })
  $Stat.nlink = 1 + $Stat.hlnk_targets.Count
}

function Add-ShareFields([string]$Path, $Stat, $Result) {
  try {
    $shares = @(Get-CimInstance -ClassName Win32_Share | Where-Object { $_.Path -eq $Path })
  } catch {
    $Result.warnings = @("cannot tell whether '$Path' is shared: $($_.Exception.Message)")
    return
  }
  if ($shares.Count -eq 0) { return }
  $Stat.isshared = $true
  $Stat.sharename = [string]$shares[0].Name
}

function Invoke-StatModule($Call, $Result) {
  $options = $Call.arguments
  $path = Resolve-PathOption $options.path
  if ($options.follow) { $path = Resolve-Link $path }
  $entry = Get-Entry $path
  if ($null -eq $entry) {
    $Result.stat = @{ exists = $false }
    return
  }

  $isFolder = $entry -is [IO.DirectoryInfo]
  $isLink = Test-Link $entry
  $stat = @{
    exists = $true
    path = $entry.FullName
    filename = $entry.Name
    attributes = $entry.Attributes.ToString()
    isarchive = Test-Attribute $entry Archive
    ishidden = Test-Attribute $entry Hidden
    isreadonly = Test-Attribute $entry ReadOnly
    isdir = $isFolder
    isreg = -not $isFolder -and -not $isLink
    isshared = $false
    creationtime = Get-EpochSeconds $entry.CreationTimeUtc
    lastaccesstime = Get-EpochSeconds $entry.LastAccessTimeUtc
    lastwritetime = Get-EpochSeconds $entry.LastWriteTimeUtc
    owner = Get-Owner $path
  }
  Add-LinkFields $entry $stat
  if ($isFolder) { Add-ShareFields $path $stat $Result } else { $stat.extension = $entry.Extension }
  if ($options.get_size -and -not $isLink) {
    $stat.size = if ($isFolder) { Get-FolderSize $entry } else { $entry.Length }
  }
  if ($options.get_checksum -and $stat.isreg) {
    try {
      $stat.checksum = Get-Checksum $path $options.checksum_algorithm
    } catch {
      throw "cannot read '$path' for its checksum, which 'get_checksum: false' leaves out: $($_.Exception.GetBaseException().Message)"
    }
  }
  $Result.stat = $stat
}
