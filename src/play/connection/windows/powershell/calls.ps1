# Runs the calls that arrive on standard input; ../powershell.cpp describes both directions.
# These files are for Windows PowerShell 5.1, and stay ASCII.
#
# A module NAME is the function Invoke-NAMEModule($Call, $Result). It fills $Result as it goes,
# and throws to fail.

Set-StrictMode -Version 1
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

$utf8 = [Text.UTF8Encoding]::new($false)
$strictUtf8 = [Text.UTF8Encoding]::new($false, $true)
$requestReader = [IO.StreamReader]::new([Console]::OpenStandardInput(), [Text.Encoding]::ASCII, $false, 65536)

function Restore-Value($Value) {
  if ($Value -is [string]) { return $strictUtf8.GetString([Convert]::FromBase64String($Value)) }
  if ($Value -is [array]) { return , @(foreach ($item in $Value) { Restore-Value $item }) }
  if ($Value -isnot [Management.Automation.PSCustomObject]) { return $Value }
  $table = @{}
  foreach ($property in $Value.PSObject.Properties) { $table[$property.Name] = Restore-Value $property.Value }
  $table
}

function Receive-Content($Call, [IO.Stream]$Into) {
  while ($true) {
    $line = $requestReader.ReadLine()
    if ($null -eq $line) { throw 'the content broke off on its way' }
    if ($line.Length -eq 0) { break }
    $bytes = [Convert]::FromBase64String($line)
    $Into.Write($bytes, 0, $bytes.Length)
  }
  $Call.has_content = $false
}

function Save-Content($Call, [string]$Path) {
  $file = [IO.File]::Open($Path, 'CreateNew', 'Write')
  try { Receive-Content $Call $file } finally { $file.Dispose() }
}

function Invoke-Call($Encoded) {
  $result = @{ changed = $false }
  $call = @{ has_content = $Encoded.has_content }
  $formerValues = @{}
  try {
    $call = Restore-Value $Encoded
    foreach ($variable in $call.environment) {
      $former = [Environment]::GetEnvironmentVariable($variable.name)
      [Environment]::SetEnvironmentVariable($variable.name, $variable.value)
      if (-not $formerValues.ContainsKey($variable.name)) { $formerValues[$variable.name] = $former }
    }
    $null = & "Invoke-$($call.module)Module" $call $result
  } catch {
    $result.failed = $true
    $result.msg = $_.Exception.GetBaseException().Message
  }
  foreach ($name in $formerValues.get_Keys()) {
    $value = $formerValues[$name]
    if ($null -eq $value) { $value = [NullString]::Value }
    [Environment]::SetEnvironmentVariable($name, $value)
  }
  if ($call.has_content) { Receive-Content $call ([IO.Stream]::Null) }
  $result
}

function Invoke-Request {
  $request = ConvertFrom-Json -InputObject $requestReader.ReadLine()
  $answer = @{ results = @(foreach ($call in $request.calls) { Invoke-Call $call }) }
  $json = ConvertTo-Json -InputObject $answer -Depth 8 -Compress
  $bytes = $utf8.GetBytes("`ndrover-answer $([Convert]::ToBase64String($utf8.GetBytes($json)))`n")
  $output = [Console]::OpenStandardOutput()
  $output.Write($bytes, 0, $bytes.Length)
  $output.Flush()
}
